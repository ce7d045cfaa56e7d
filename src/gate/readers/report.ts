import { z } from 'zod';

export type Status = 'passed' | 'failed' | 'skipped';
export const STATUSES: Status[] = ['passed', 'failed', 'skipped'];

const byStatus = <T extends z.ZodType>(value: T) => z.object({ passed: value, failed: value, skipped: value });

/** What a command's output says of its tests. Most runners name only the tests that fail. */
export const reportSchema = z.object({
  counts: byStatus(z.number()),
  names: byStatus(z.array(z.string())),
  /** Suites that began and never reported their end. */
  unfinished: z.number(),
});
export type Report = z.infer<typeof reportSchema>;

/** A reader sets `recognised` on a line that only its own runner prints; without that its tally is dropped. */
export type Tally = Report & { recognised: boolean };

export type Reader = (tally: Tally) => (line: string) => void;

export const emptyTally = (): Tally => ({
  counts: { passed: 0, failed: 0, skipped: 0 },
  names: { passed: [], failed: [], skipped: [] },
  unfinished: 0,
  recognised: false,
});

export function countTest(tally: Tally, status: Status, name: string): void {
  tally.counts[status] += 1;
  tally.names[status].push(name);
}

const WORDS: Record<Status, RegExp> = {
  passed: /^(passed|xpassed)$/,
  failed: /^(failed|errors?)$/,
  skipped: /^(skipped|ignored|todo|xfailed|deselected)$/,
};

/** Adds up a line such as `1 failed, 2 passed`. */
export function countSummary(tally: Tally, summary: string): void {
  tally.recognised = true;
  for (const [, count, word = ''] of summary.matchAll(/\b(\d+) ([a-z]+)/g)) {
    const status = STATUSES.find((candidate) => WORDS[candidate].test(word));
    if (status) tally.counts[status] += Number(count);
  }
}

/** Adds up a summary that gives the number of all tests, and leaves those that passed to be worked out. */
export function countTotal(tally: Tally, total: number, ...kinds: [failed: Counts, skipped: Counts]): void {
  const [failed = 0, skipped = 0] = kinds.map((counts) => counts.reduce<number>((sum, count = 0) => sum + count, 0));
  countSummary(tally, `${Math.max(0, total - failed - skipped)} passed, ${failed} failed, ${skipped} skipped`);
}

type Counts = (number | undefined)[];
