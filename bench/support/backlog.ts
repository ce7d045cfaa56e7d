/** A night's tasks and how long each step takes, in seconds. */
export interface Backlog {
  tasks: { implement: number; dependsOn: number[] }[];
  /** To plan, review or challenge. */
  review: number;
  check: number;
  parallel?: number;
  /** Each item has its `Done when:` and `After:` written out. */
  explicit?: boolean;
  setup?: string[];
}

const REFERENCE_PARENTS: Record<number, number> = { 9: 8, 10: 9, 12: 11 };

/** Seven independent tasks, a chain of three and a chain of two. */
export const reference = (scale = 1): Backlog => ({
  tasks: Array.from({ length: 12 }, (_, index) => ({
    implement: 5 * scale,
    dependsOn: [REFERENCE_PARENTS[index + 1] ?? []].flat(),
  })),
  review: 2 * scale,
  check: scale,
  explicit: true,
});

export const wide = (count: number, implement = 0, review = 0): Backlog => ({
  tasks: Array.from({ length: count }, () => ({ implement, dependsOn: [] })),
  review,
  check: 0,
});

/** Numbers from 0 to 1, the same for the same seed. */
export function dice(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** Tasks of 2 to 20 s. Four in ten build on an earlier one, and one in ten on two. */
export function random(count: number, seed: number): Backlog {
  const next = dice(seed);
  const tasks = Array.from({ length: count }, (_, index) => {
    const roll = next();
    const parents = Array.from({ length: index === 0 ? 0 : roll < 0.1 ? 2 : roll < 0.5 ? 1 : 0 }, () =>
      Math.ceil(next() * index),
    );
    return { implement: Math.round(20 + next() * 180) / 10, dependsOn: [...new Set(parents)] };
  });
  return { tasks, review: 2, check: 1 };
}
