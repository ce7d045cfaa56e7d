import { overlay, type Snapshot } from '../../git/overlay.js';
import { newFailures, ranToEnd } from '../judge.js';
import { type Mutant, mutate } from '../mutants/mutant.js';
import { failuresOf, type Outcome, passed, testsRun } from '../outcome.js';
import { didNotLoad, failedAssertion, missedName } from '../symptoms.js';
import { type Gate, runTrial } from '../trial.js';
import { durationOf, isSuite, type Reference, runOf } from './reference.js';

export interface Tried {
  mutant: Mutant;
  /** One that does not build, never ends or only takes a name away is `void`. */
  result: 'failed' | 'passed' | 'void';
  /** The tests that failed. A command that names none stands for its tests. */
  by: string[];
  /** They failed at an assertion, and not just because the code threw. Unknown where the usual run reads so too. */
  asserted?: boolean;
  /** It is void because the tests use a name that it takes away. */
  nameless?: boolean;
  /** It is void because its run never ended, or never started. */
  unrun?: boolean;
  /** Only tests that do not bear on the change noticed it, and those are no proof. */
  byOthers?: boolean;
  ms: number;
}

const GRACE_MS = 5000;

export async function tryMutant(
  gate: Gate,
  head: Snapshot,
  reference: Reference,
  mutant: Mutant,
  name: string,
): Promise<Tried> {
  const { file: path, mode, source } = mutant;
  const on = await overlay(gate.profile, head, [{ path, mode, text: mutate(source, mutant) }]);
  const { commands } = reference;
  const timeoutMs = GRACE_MS + 3 * reference.ms;
  const outcomes = await runTrial(gate, { name, on, role: 'proof', commands, timeoutMs });
  // A mutant that loops for ever is not to use up the others' time.
  const ms = outcomes.every(ranToEnd) ? durationOf(outcomes) : 3 * reference.ms;
  const tried: Tried = { mutant, result: 'passed', by: [], ms };
  for (const command of commands) {
    const [outcome, usual] = [outcomes.find((each) => each.command === command), runOf(reference, command)];
    if (!outcome || !usual || !ranToEnd(outcome)) return { ...tried, result: 'void', unrun: true };
    if (endsAlike(outcome, usual)) continue;
    if (mutant.kind === 'revert' && (await missedName(outcome))) return { ...tried, result: 'void', nameless: true };
    const by = isSuite(reference, command) ? await noticedBy(outcome, usual, mutant) : [];
    return by.length > 0
      ? {
          ...tried,
          result: 'failed',
          by,
          asserted: await newlyAsserts(outcome, usual),
        }
      : { ...tried, result: 'void', nameless: mutant.kind === 'revert' };
  }
  return tried;
}

const endsAlike = (outcome: Outcome, usual: Outcome): boolean =>
  passed(outcome) ||
  (!passed(usual) && newFailures(outcome, [usual]).length === 0 && testsRun(outcome) >= testsRun(usual));

/** What runners call a failure outside any test. */
const NO_TEST = / \[ .+ \]$|Test suite failed to run$|Unhandled errors?$|^\S+\.(py|[cm]?[jt]sx?)$/;

const stoppedAtAssertion = async (outcome: Outcome, usual: Outcome): Promise<boolean> =>
  !failuresOf(outcome).some((name) => NO_TEST.test(name)) &&
  (await newlyAsserts(outcome, usual)) &&
  !(await didNotLoad(outcome));

const newlyAsserts = async (outcome: Outcome, usual: Outcome): Promise<boolean> =>
  (await failedAssertion(outcome)) && !(await failedAssertion(usual));

/** The tests that ran and failed. A file that did not load is no such test. */
async function noticedBy(outcome: Outcome, usual: Outcome, { kind }: Mutant): Promise<string[]> {
  if ((kind === 'revert' || !usual.report) && (await didNotLoad(outcome))) return [];
  if (!usual.report) return [outcome.command];
  const known = usual.report.names.passed;
  const failures = newFailures(outcome, [usual]);
  if (known.length > 0) return failures.filter((test) => known.includes(test));
  // Fewer tests run if a file does not load, but also if a failure ends the command.
  const loaded = testsRun(outcome) >= testsRun(usual) || (await stoppedAtAssertion(outcome, usual));
  return loaded ? failures.filter((test) => !test.includes('_FailedTest')) : [];
}
