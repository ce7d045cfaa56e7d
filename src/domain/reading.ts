import { NUMBER, toNumber } from './objective.js';

// The digits of `p95` or `app2.js` belong to a name.
const STANDING = new RegExp(`(?<![\\p{L}\\d_./-])${NUMBER.source}`, 'giu');

/** The one number in a line, such as `187`, `size: 1,870 KB` or `87.5%`. */
export function numberIn(line: string): number | undefined {
  const [only, another] = line.match(STANDING) ?? [];
  const value = only === undefined || another !== undefined ? Number.NaN : toNumber(only);
  return Number.isFinite(value) ? value : undefined;
}

export const median = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
