import { numberIn } from '../domain/reading.js';
import type { Snapshot } from '../git/overlay.js';
import { linesOf, usefulOutput } from '../project/output.js';
import { howItEnded, succeeded } from '../project/shell.js';
import { type Gate, runTrial } from './trial.js';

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
