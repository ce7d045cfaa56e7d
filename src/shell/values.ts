// Scripts are read and never run, so a value may have gaps. Private-use characters stand in for them.

/** The repository's root, as an absolute path. */
export const ROOT = '/\uE000';
/** Text that the machine decides: a variable of the environment, or what a tool such as `uname` prints. */
export const OUTSIDE = '\uE001';
/** Text that may come from the repository, in a way that is not followed. */
export const COMPUTED = '\uE002';
/** Where one word ends and the next begins. */
export const BREAK = '\uE003';

export const GAPS = /[\uE001\uE002]+/g;
export const hasGap = (text: string): boolean => text.includes(OUTSIDE) || text.includes(COMPUTED);

/** Every text that something may be, since either side of a branch may have run. */
export type Choices = string[];

const MAX_CHOICES = 64;
const MAX_LENGTH = 20_000;

export function union(...all: Choices[]): Choices {
  const choices = [...new Set(all.flat().map((text) => (text.length > MAX_LENGTH ? COMPUTED : text)))];
  return choices.length > MAX_CHOICES ? [...choices.slice(0, MAX_CHOICES - 1), COMPUTED] : choices;
}

/** The ways to take one choice from each list. Where those are too many, enough of them to use every choice once. */
export function combinations(lists: Choices[]): string[][] {
  if (lists.reduce((count, list) => count * list.length, 1) > MAX_CHOICES) {
    const length = lists.reduce((longest, list) => Math.max(longest, list.length), 0);
    return Array.from({ length }, (_, at) => lists.map((list) => list[at % list.length] ?? ''));
  }
  let ways: string[][] = [[]];
  for (const list of lists) {
    if (list.length === 1) for (const way of ways) way.push(...list);
    else ways = ways.flatMap((way) => list.map((choice) => [...way, choice]));
  }
  return ways;
}

export const concatenate = (parts: Choices[]): Choices => union(combinations(parts).map((way) => way.join('')));
