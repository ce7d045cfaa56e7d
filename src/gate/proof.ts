import { isDeepStrictEqual } from 'node:util';
import type { Edit } from '../boundary/test-edits.js';
import { isTestFile } from '../boundary/test-files.js';
import type { CheckRun } from '../domain/evidence.js';
import { overlay, type Snapshot } from '../git/overlay.js';
import { usefulOutput } from '../project/output.js';
import { pathsNamedBy } from '../shell/words.js';
import { type Checked, type Red, redOf } from './checks.js';
import { judge, newFailures, ranToEnd } from './judge.js';
import { type Outcome, passed } from './outcome.js';
import { newTests } from './test-swaps.js';
import { blocks, checkCommands, type Gate, runTrial, testCommands } from './trial.js';

/** The runs on the base's code with the branch's tests, and the done-check's on the branch. */
export interface Attempt {
  tests: Outcome[];
  there?: Outcome;
  here?: Outcome;
}

export interface Proof {
  /** Set when something is red there and green here. */
  shown?: string;
  /** The tests that show it, where the runner names them. */
  provenBy?: string[];
  runs: CheckRun[];
  red?: Red;
  notVerified: string[];
  /** Set when the done-check runs the tests of one of the checks, and fails just as it did before the task. */
  unmoved?: string;
  doneCheckFails?: boolean;
}

const MAX_NAMED = 20;

export async function attemptProof(
  gate: Gate,
  {
    base,
    head,
    edits,
    command,
    prove,
  }: { base: Snapshot; head: Snapshot; edits: Edit[]; command?: string; prove: boolean },
): Promise<Attempt> {
  const trial = async (name: string, on: Snapshot, role: Outcome['role'], commands: string[]) => {
    const again = role === 'done-check' ? (red: Outcome) => red.exitCode !== 127 : undefined;
    const outcomes = await runTrial(gate, { name, on, role, commands, again });
    // A step that kept the done-check from running stands in for it. On the base, such a step proves nothing.
    return outcomes.filter((outcome) => outcome.role === role || (role === 'done-check' && blocks(gate, outcome)));
  };
  const own = command && !checkCommands(gate).includes(command) ? [command] : [];
  const onBase = async (): Promise<Attempt> => {
    if (!prove) return { tests: [] };
    const replacements = newTests(edits);
    const on = await overlay(gate.profile, base, replacements);
    // A branch of tests alone has no other code to try them on.
    if (on.tree === head.tree) return { tests: [] };
    const suites = replacements.some(({ blob, text }) => blob ?? text) ? testCommands(gate) : [];
    const [tests, [there]] = await Promise.all([
      trial('proof', on, 'proof', suites),
      trial('done-before', on, 'proof', command && !suites.includes(command) ? [command] : []),
    ]);
    return { tests, there: there ?? tests.find((outcome) => outcome.command === command) };
  };
  const [attempt, [here]] = await Promise.all([onBase(), trial('done', head, 'done-check', own)]);
  return { ...attempt, here };
}

export async function judgeProof(
  { tests, there, here }: Attempt,
  checked: Checked,
  edits: Edit[],
  command?: string,
): Promise<Proof> {
  const runs = [...new Set([...tests, ...(there ? [there] : [])])].map((each) =>
    judge(each, checked.earlier(each.command)),
  );
  const proof: Proof = { runs, notVerified: [] };
  if (here && here.role !== 'done-check') {
    const told = checked.reds.some(({ outcome }) => outcome.command === here.command);
    return told ? proof : { ...proof, runs: [judge(here), ...runs], red: redOf(here, judge(here)) };
  }
  const done = here ?? checked.outcomes.find((outcome) => outcome.command === command);
  if (done && !passed(done)) {
    proof.doneCheckFails = true;
    const broken = (await cannotRun(done)) && (!there || (await cannotRun(there)));
    const check = here ? checked.outcomes.find((outcome) => ranAlike(outcome, here)) : done;
    if (here && !broken && !check) proof.red = redOf(here, judge(here));
    else {
      const text = `The done-check \`${command}\` ${broken ? 'cannot run' : 'fails'}, here as on the base.`;
      const before = check && checked.earlier(check.command).at(-1);
      proof.notVerified.push(text);
      if (!broken && before && newFailures(before, [done]).length === 0) proof.unmoved = text;
    }
  }
  if (here) runs.unshift({ ...judge(here), ...(passed(here) || proof.red ? {} : { result: 'unclear' }) });
  if (done && steady(done) && there && (await reallyRed(there)))
    proof.shown = `The done-check \`${command}\` fails on the base and passes here`;
  const editsTests = edits.some(({ before, old }) => before && (isTestFile(before.path) || old.tests.length > 0));
  for (const outcome of tests) {
    const earlier = checked.earlier(outcome.command);
    const now = checked.outcomes.find((each) => each.command === outcome.command);
    if (!now || judge(outcome, earlier).result !== 'red' || !(await reallyRed(outcome))) continue;
    const failing = newFailures(outcome, earlier);
    // A test that also failed here, or that passed as it is on the same code, is flaky and shows nothing.
    const unsteady = new Set([
      ...(now.report?.names.failed ?? []),
      ...(now.failedFirst ?? []),
      ...(editsTests ? [] : (earlier.at(-1)?.report?.names.passed ?? [])),
    ]);
    const proving = failing.filter((name) => !unsteady.has(name));
    if (failing.length > 0 ? proving.length > 0 : steady(now))
      proof.shown = "The branch's tests fail on the base's code and pass here";
    if (proving.length > 0) proof.provenBy = [...new Set([...(proof.provenBy ?? []), ...proving])].slice(0, MAX_NAMED);
  }
  return proof;
}

/** The same suite under another command, as `jest` is to `npm test`. One that names a test file asks for that file. */
const ranAlike = ({ report: a }: Outcome, { report: b, command }: Outcome): boolean =>
  !pathsNamedBy(command).some(isTestFile) &&
  a !== undefined &&
  a.counts.failed > 0 &&
  isDeepStrictEqual([a.counts, a.names.failed.toSorted()], [b?.counts, b?.names.failed.toSorted()]);

const steady = (outcome: Outcome): boolean => passed(outcome) && !outcome.failedFirst;

const reallyRed = async (outcome: Outcome): Promise<boolean> =>
  !passed(outcome) && ranToEnd(outcome) && !(await cannotRun(outcome));

const NO_SUCH_COMMAND =
  /^bash: -c: .*(syntax error|unexpected EOF)|^npm (error|ERR!) Missing script|ERR_PNPM_NO_SCRIPT|No rule to make target '[\w-]+'\.|^error: no such command/m;

const cannotRun = async ({ exitCode, output, report }: Outcome): Promise<boolean> =>
  !report && (exitCode === 126 || exitCode === 127 || NO_SUCH_COMMAND.test(await usefulOutput(output)));
