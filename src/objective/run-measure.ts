import { NUMBER, toNumber } from '../domain/objective.js';
import { type Gate, runTrial } from '../gate/trial.js';
import type { Snapshot } from '../git/overlay.js';
import { linesOf, usefulOutput } from '../project/output.js';
import { howItEnded, succeeded } from '../project/shell.js';

export type Measured = { value: number; ms: number } | { failure: string; output: string };

/** One run of a measure on a clean checkout. Each `run` of a tree is made once a night. */
export async function runMeasure(gate: Gate, measure: string, on: Snapshot, run: number): Promise<Measured> {
  // What it prints comes after its warnings, which would otherwise be the last line.
  const command = `printed=$(\n${measure}\n); status=$?; printf '%s\\n' "$printed"; exit $status # run ${run}`;
  const name = `${on.tree.slice(0, 8)}-${run}`;
  const outcome = (await runTrial(gate, { name, on, role: 'check', commands: [command] })).at(-1);
  if (!outcome) throw new Error('The measure did not run.');
  const failed = async (failure: string): Promise<Measured> => ({
    failure,
    output: (await usefulOutput(outcome.output)).slice(-1500),
  });
  if (outcome.command !== command) return failed(`could not run, as \`${outcome.command}\` ${howItEnded(outcome)}`);
  if (!succeeded(outcome)) return failed(howItEnded(outcome));
  let last = '';
  for await (const line of linesOf(outcome.output, /[\r\n]/)) last = line || last;
  const value = numberIn(last);
  return value === undefined ? failed('printed no single number on its last line') : { value, ms: outcome.ms };
}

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
