/** What a job's processes hold at one moment. */
export interface Usage {
  processes: number;
  threads: number;
  /** Bytes of memory, with shared pages counted once. Far below `limit`, a cheaper and higher figure may stand in. */
  memory(limit: number): Promise<number>;
  /** Bytes of files in the job's own memory-backed folders. */
  scratch: number;
  /** The processor time that they and their ended children have used, where the system tells. */
  cpuMs?: number;
  /** Bytes that they have written to disks, where the system tells. */
  written(): number;
  /** Bytes of files that they have deleted and still hold open. */
  unlinked(): number;
}

export const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

/** Gives a slow reading no more than a tenth of the time, and its last result in between. */
export function sparingly<A>(read: (argument: A) => number | Promise<number>): (argument: A) => Promise<number> {
  let last = 0;
  let due = 0;
  return async (argument) => {
    const began = performance.now();
    if (began < due) return last;
    last = await read(argument);
    due = performance.now() + Math.min(9 * (performance.now() - began), 3000);
    return last;
  };
}
