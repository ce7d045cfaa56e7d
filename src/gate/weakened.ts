import { basename } from 'node:path';
import { type Edit, editsTests, goneOrSkipped } from '../boundary/test-edits.js';
import { isTestFile } from '../boundary/test-files.js';
import type { CheckRun, GateResult, WeakenedTest } from '../domain/evidence.js';
import { digest } from '../home/digest.js';
import type { Checked } from './checks.js';
import { forgiving } from './flaky.js';
import { judge, newFailures, without } from './judge.js';
import type { OldRun } from './old-tests.js';
import type { Outcome } from './outcome.js';
import { MAX_NAMED } from './proof.js';

const MAX_TESTS = 50;

/** The existing tests that are gone, skipped, or fail as the base had them. */
export function findWeakened(
  edits: Edit[],
  checked: Checked,
  old: OldRun[],
  doneCheck?: Outcome,
): { weakened: WeakenedTest[]; runs: CheckRun[] } {
  // Only what still fails on the branch is excused: a test that was red on the base may have been bent until it passed.
  const onBranch = (outcome: Outcome): Outcome[] => {
    const same = [...checked.outcomes, ...(doneCheck ? [doneCheck] : [])].filter(
      ({ command }) => command === outcome.command,
    );
    return forgiving(same, outcome, new Set([...checked.flaky, ...(outcome.wavered ?? [])]));
  };
  const runs = old.map((outcome) => ({
    ...judge(outcome, onBranch(outcome)),
    ...(outcome.only && { only: outcome.only.slice(0, MAX_NAMED) }),
  }));
  const declared = goneOrSkipped(edits);
  const suspects = edits.filter(({ before, old }) => before && (isTestFile(before.path) || old.tests.length > 0));
  const fileOf = (test = '') => (homeOf(test, suspects) ?? suspects.find(editsTests) ?? suspects[0])?.before?.path;
  const each = (problem: WeakenedTest['problem'], names: string[], command: string): WeakenedTest[] =>
    (names.length > 0 ? names.slice(0, MAX_TESTS) : [undefined]).map((test) => ({
      file: fileOf(test) ?? command,
      problem,
      test,
    }));
  const failing = old
    .filter(({ excess }, at) => runs[at]?.result === 'red' && !excess)
    .flatMap((outcome) => each('fails', newFailures(outcome, onBranch(outcome)), outcome.command))
    .filter(({ test }) => !declared.some((known) => known.test && test?.endsWith(known.test)));
  // The runner's count also catches what no reading of the source can.
  const unseen =
    declared.length > 0
      ? []
      : checked.shortfalls.flatMap(({ problem, missing, command }) => each(problem, missing, command));
  return { weakened: [...declared, ...failing, ...unseen].slice(0, MAX_TESTS), runs };
}

/** The edited file that holds a test's snapshot, or else the test. */
function homeOf(test: string, edits: Edit[]): Edit | undefined {
  const title = test.split(/ [>›] /).at(-1);
  const snapshots = edits.filter((edit) => edit.path.endsWith('.snap') && editsTests(edit));
  return (
    snapshots.find(({ path }) => test.includes(basename(path, '.snap'))) ??
    snapshots.find(({ old }) => title && old.text.includes(`${title} 1\`]`)) ??
    edits.find(({ old }) => old.tests.some(({ name }) => test.endsWith(name)))
  );
}

/** The digest is of the changed lines, so it outlasts a merge of other changes to the same files. */
export function causeOfWeakened(edits: Edit[], weakened: WeakenedTest[]): GateResult['weakenedBy'] {
  if (weakened.length === 0) return undefined;
  const causes = edits.filter((edit) => editsTests(edit) || weakened.some(({ file }) => file === edit.before?.path));
  const changes = causes.map(({ path, after, old, new: now }) => {
    const [from, to] = [old.text.split('\n'), now.text.split('\n')];
    return [path, now.text ? [without(from, to), without(to, from)] : after?.id];
  });
  const tests = weakened.map((test) => JSON.stringify(test)).sort();
  return {
    files: causes.flatMap(({ before }) => before?.path ?? []),
    digest: digest(tests, changes),
  };
}
