import { openBase } from '../boundary/base.js';
import type { Edit } from '../boundary/test-edits.js';
import { isTestFile } from '../boundary/test-files.js';
import { overlay, type Replacement, type Snapshot } from '../git/overlay.js';
import { pathsNamedBy } from '../shell/words.js';
import { narrowTests } from './bearing.js';
import { failuresOf, type Outcome, passed, testsRun } from './outcome.js';
import { mayAffectOtherTests } from './shared-tests.js';
import { oldTests } from './test-swaps.js';
import { blocks, type Gate, mayYetPass, runTrial, testCommands } from './trial.js';

/** A run that stands for its check, and the files that it was narrowed to. */
export type OldRun = Outcome & { only?: string[] };

interface Subject {
  base: Snapshot;
  head: Snapshot;
  edits: Edit[];
  doneCheck?: string;
}

/** Runs the base's version of the edited tests against the new code. */
export async function runOldTests(gate: Gate, subject: Subject): Promise<OldRun[]> {
  const { head, edits, doneCheck = '' } = subject;
  const replacements = oldTests(edits);
  if (replacements.length === 0) return [];
  const on = await overlay(gate.profile, head, replacements);
  const again = (red: Outcome, tries: number) => mayYetPass(gate, red, tries);
  const suites = testCommands(gate);
  const own = !suites.includes(doneCheck) && runsOldTests(doneCheck, edits) ? [doneCheck] : [];
  const narrowed = own.length === 0 && (await runNarrowed(gate, subject, on, replacements));
  if (narrowed) return narrowed;
  const outcomes = await runTrial(gate, {
    name: 'old-tests',
    on,
    role: 'base-tests',
    commands: [...suites, ...own],
    again,
  });
  // A done-check that picks a new test by name finds none to run, which is no failure of an old one.
  const foundNone = ({ command, report }: Outcome) => own.includes(command) && report?.counts.failed === 0;
  // Old tests that break the build fail no less than those that run.
  return outcomes.filter((outcome) => blocks(gate, outcome) || (outcome.role === 'base-tests' && !foundNone(outcome)));
}

/**
 * Where a task's edits to tests stay within their files, the rest of the suite is as the checks ran it. So the old
 * versions of those files are enough. Gives nothing where they are not.
 */
async function runNarrowed(
  gate: Gate,
  { base, edits }: Subject,
  on: Snapshot,
  replacements: Replacement[],
): Promise<OldRun[] | undefined> {
  const only = replacements.filter(({ blob, text }) => blob ?? text).map(({ path }) => path);
  const tree = await openBase(gate.profile, on.commit);
  for (const edit of edits) if (await mayAffectOtherTests(gate.profile, on.commit, tree, edit)) return undefined;
  const { commands, files, checkOf } = await narrowTests(gate, tree, only);
  if (files.length === 0 || files.length < only.length) return undefined;
  const again = (red: Outcome, tries: number): boolean => failuresOf(red).length > 0 && mayYetPass(gate, red, tries);
  const outcomes = await runTrial(gate, { name: 'old-tests-narrowed', on, role: 'base-tests', commands, again });
  const runs = outcomes.filter(({ command }) => checkOf.has(command));
  const failed = outcomes.filter((outcome) => !passed(outcome));
  if (!runs.every(testsRun) || !failed.every((run) => runs.includes(run) && failuresOf(run).length > 0))
    return undefined;
  // Only the whole suite's count tells a new failure from an old one of the same name in another file.
  const old = [...checkOf.values()].flatMap(gate.recorded).flatMap(failuresOf);
  if (failed.flatMap(failuresOf).some((test) => old.some((each) => each.endsWith(test)))) return undefined;
  if (failed.length > 0 && !(await passOnBase(gate, base, commands, failed))) return undefined;
  return runs.map((run) => ({ ...run, command: checkOf.get(run.command) ?? run.command, only }));
}

/** Otherwise they may fail only for being run alone, or have stopped before some that would fail too. */
async function passOnBase(gate: Gate, base: Snapshot, commands: string[], failed: Outcome[]): Promise<boolean> {
  const there = await runTrial(gate, { name: 'old-tests-on-base', on: base, role: 'base-tests', commands });
  return failed.every((run) =>
    there.some((each) => each.command === run.command && passed(each) && testsRun(each) === testsRun(run)),
  );
}

/** Whether a command names an existing test file that the branch edits, and no file that it adds. */
function runsOldTests(command: string, edits: Edit[]): boolean {
  const words = new Set(pathsNamedBy(command));
  const named = edits.filter(({ path }) => words.has(path) && isTestFile(path));
  return named.length > 0 && named.every(({ status }) => status === 'modified');
}
