// The numbers in NIGHTSHIFT_SLOT, by which jobs that run at once keep their databases apart. Implementers have those
// from 1 to `parallel`, and 0 is for every job that has no other.

const numbersFrom = (first: number, count: number): number[] => Array.from({ length: count }, (_, at) => first + at);

/** One for each of the gate's checkouts. */
export const gateSlots = (parallel: number): number[] => numbersFrom(parallel + 1, 2 * parallel);

/** Enough for a review and a challenge of each implementer's work. */
export const reviewSlots = (parallel: number): number[] => numbersFrom(3 * parallel + 1, 2 * parallel);
