import { openBase } from '../boundary/base.js';
import { show } from '../boundary/places.js';
import { type Edit, readEdits } from '../boundary/test-edits.js';
import type { Denial } from '../domain/briefing.js';
import type { Baseline, CheckRun, GateResult, Project, Receipt } from '../domain/evidence.js';
import { isSourceOf, type Part, untestedParts } from '../domain/evidence.js';
import { leftToCiLines } from '../domain/left-to-ci.js';
import type { StressOrder } from '../domain/stress.js';
import { changesBetween } from '../git/diff.js';
import { snapshotOf } from '../git/overlay.js';
import type { Repo } from '../git/run.js';
import type { Profile } from '../home/profile.js';
import { shared } from '../project/once.js';
import { usefulOutput } from '../project/output.js';
import { type Checked, type Red, redOf, runChecks } from './checks.js';
import { confirmBaseline, reusedResults } from './confirm.js';
import { Ended } from './ended.js';
import { judge, newFailures, noTestPasses } from './judge.js';
import { isMutable } from './mutants/make.js';
import { runOldTests } from './old-tests.js';
import { type Outcome, passed } from './outcome.js';
import { testEditsIn } from './own-tests.js';
import { type Attempt, attemptProof, judgeProof, type Proof } from './proof.js';
import { addsExit } from './shortfall.js';
import { buildOnce, type Gate, isSlow, openGate, runsTests } from './trial.js';
import { unreachedIn } from './unreached.js';
import { causeOfWeakened, findWeakened } from './weakened.js';

export interface VerifyRequest {
  id: string;
  project: Project;
  baseline: Baseline;
  /** The task's own base: for a stacked task, its parent's head. */
  base: string;
  commit: string;
  /** The done-check. */
  command?: string;
  /** False for a rehearsal, whose tests were each judged with their own task. */
  prove: boolean;
  /** For a rehearsal: the flaky tests that its tasks bring. */
  flaky?: string[];
}

/** The checks, the done-check and the proof, on exactly `commit`. */
export function verify(profile: Profile, request: VerifyRequest): Promise<GateResult> {
  return shared(profile, request.id, () =>
    examineFairly(profile, request).catch((error) => {
      if (!(error instanceof Ended)) throw error;
      const reason = 'The checks were stopped.';
      const receipt: Receipt = { commit: request.commit, evidence: 'unverified', reason, runs: [], notVerified: [] };
      return { green: false, receipt, failure: { symptom: reason, output: '' }, weakened: [] };
    }),
  );
}

/** A reused baseline stands only while it and the commit's checks all pass. It must neither blame nor excuse a task. */
async function examineFairly(profile: Profile, request: VerifyRequest): Promise<GateResult> {
  const gate = await openGate(profile, request);
  const reused = reusedResults(gate);
  if (!reused.every(passed)) return examine(await confirmBaseline(gate), request);
  const result = await examine(gate, request);
  // Tests are missed by the baseline's count. Those that fail as the base had them are set against the branch's run.
  const missesTests = result.weakened.some(({ problem }) => problem !== 'fails');
  const isInDoubt = missesTests || result.receipt.runs.some(isFailedCheck);
  return reused.length > 0 && isInDoubt ? examine(await confirmBaseline(gate), request) : result;
}

const isFailedCheck = ({ role, result }: CheckRun): boolean =>
  (role === 'check' || role === 'prepare') && result !== 'green' && result !== 'flaky';

async function examine(gate: Gate, request: VerifyRequest): Promise<GateResult> {
  const { profile } = gate;
  const { commit, prove, project } = request;
  const command = request.command?.trim() || undefined;
  const [base, head, edits] = await Promise.all([
    snapshotOf(profile, request.base),
    snapshotOf(profile, commit),
    changesBetween(profile, request.base, commit).then((changes) => readEdits(profile, changes)),
  ]);
  // A task's commit is also built for its proof, its repeats and its reviewers.
  if (prove) await buildOnce(gate, 'build', head);
  const checking = runChecks(gate, { base, head, edits, flaky: prove ? undefined : (request.flaky ?? []) });
  // Slow runs take turns anyway, so there the rest is spared when the checks are red.
  const goOn = !isSlow(gate) || (await checking).reds.length === 0;
  const [checked, attempt, old] = await Promise.all([
    checking,
    goOn ? attemptProof(gate, { base, head, edits, command, prove }) : ({ tests: [] } as Attempt),
    goOn && prove ? runOldTests(gate, { base, head, edits, doneCheck: command }) : [],
  ]);
  const proof = await judgeProof(attempt, checked, edits, command);
  const { weakened, runs } = prove ? findWeakened(edits, checked, old, attempt.here) : { weakened: [], runs: [] };
  const cutShort = old.filter(({ excess }) => excess).map((outcome) => redOf(outcome, judge(outcome)));
  const reds = [...checked.reds, ...(proof.red ? [proof.red] : []), ...cutShort];
  const { stuck, unlucky } = flakyFailures(checked);
  const doubts = [...(await doubtsOn(profile, commit, checked, edits)), ...untestedIn(project, edits), ...stuck];
  const receipt: Receipt = {
    commit,
    ...grade(reds[0]?.symptom ?? doubts[0], proof, checked, unlucky[0]),
    runs: [...checked.runs, ...proof.runs, ...runs],
    notVerified: [
      ...doubts,
      ...unlucky,
      ...proof.notVerified,
      ...(project.unread ?? []).map((path) => `${path} cannot be parsed on the base, so its checks were not found.`),
      ...leftToCiLines(project),
    ],
  };
  return {
    green: reds.length === 0,
    receipt,
    stress: prove && reds.length === 0 ? orderStress(gate, { edits, attempt, proof, checked }) : undefined,
    doneCheckFails: proof.doneCheckFails,
    weakened,
    weakenedBy: causeOfWeakened(edits, weakened),
    failure: await failureOf(reds, checked),
  };
}

function grade(
  objection: string | undefined,
  { byTests, byDoneCheck, provenBy, unmoved }: Proof,
  checked: Checked,
  unlucky: string | undefined,
): Pick<Receipt, 'evidence' | 'reason' | 'provenBy'> {
  if (objection) return { evidence: 'unverified', reason: objection };
  if (unlucky && (byTests || byDoneCheck)) return { evidence: 'checked', reason: unlucky };
  const pass = howChecksPass(checked);
  if (byTests) return { evidence: 'proven', reason: `${byTests.shown}, and the checks ${pass}.`, provenBy };
  if (byDoneCheck) return { evidence: 'proven', reason: doneCheckAlone(byDoneCheck, checked) };
  if (unmoved) return { evidence: 'unverified', reason: unmoved };
  return { evidence: 'checked', reason: `The checks ${pass}, but nothing was shown to fail without this change.` };
}

const howChecksPass = ({ runs }: Checked): string =>
  runs.some(({ result }) => result === 'excused') ? 'add no failure to the baseline' : 'pass';

const doneCheckAlone = (shown: string, checked: Checked): string =>
  `${shown}, and the checks ${howChecksPass(checked)}. The proof is that done-check alone, and no test.`;

interface Examined {
  edits: Edit[];
  attempt: Attempt;
  proof: Proof;
  checked: Checked;
}

/** Absent where there are neither tests to repeat nor lines to change. */
function orderStress(gate: Gate, { edits, attempt, proof, checked }: Examined): StressOrder | undefined {
  const { byTests, byDoneCheck } = proof;
  const { onBase, narrowed } = attempt;
  const flaky = [
    ...new Set([...checked.ownFlaky, ...(attempt.here?.wavered ?? []).filter((test) => !checked.flaky.has(test))]),
  ];
  if (byTests && onBase) {
    const only = byTests.commands.some((command) => narrowed?.checkOf.has(command)) ? narrowed?.files : undefined;
    const otherwise = byDoneCheck && doneCheckAlone(byDoneCheck, checked);
    return { flaky, claim: { commands: byTests.commands, only, onBase, otherwise } };
  }
  const hasSuite = gate.project.checks.some((check) => {
    const outcome = checked.outcomes.find(({ command }) => command === check.run);
    return outcome && runsTests(check, outcome);
  });
  return hasSuite && (edits.some(isMutable) || testEditsIn(edits).length > 0) ? { flaky } : undefined;
}

/** A flaky test that fails this often in a row may well be broken. */
const STUCK_TRIES = 5;

/** What to say of the flaky tests that were excused. */
function flakyFailures({ outcomes, flaky, earlier }: Checked): { stuck: string[]; unlucky: string[] } {
  const told = { stuck: [] as string[], unlucky: [] as string[] };
  for (const outcome of outcomes) {
    const { tries = 1, wavered = [] } = outcome;
    for (const test of newFailures(outcome, earlier(outcome.command)).filter((each) => flaky.has(each))) {
      if (wavered.includes(test)) continue;
      const text = `The flaky test "${test}" failed in all ${tries} runs here, so nothing shows that it can still pass.`;
      told[tries >= STUCK_TRIES ? 'stuck' : 'unlucky'].push(text);
    }
  }
  return told;
}

const EXITS_ON_LOAD = /^(process\.exit|sys\.exit|os\._exit)\(0?\)/gm;

/** The reasons why checks that are not red still show nothing of `commit`. */
async function doubtsOn(
  repo: Repo,
  commit: string,
  { runs, reds, outcomes }: Checked,
  edits: Edit[],
): Promise<string[]> {
  const checks = runs.filter(({ role }) => role === 'check');
  if (checks.length === 0 && reds.length === 0) return ['The project has no check that runs here.'];
  const doubts: string[] = [];
  for (const { command, result, exitCode } of runs) {
    if (result === 'unclear')
      doubts.push(`\`${command}\` fails on the base too, and its output does not tell whether it fails alike.`);
    const rest = result === 'excused' && exitCode !== 0 && (await unreachedIn(await openBase(repo, commit), command));
    if (rest) doubts.push(`\`${command}\` has failures that the base has too, so nothing shows that ${rest} passes.`);
  }
  if (reds.length === 0 && noTestPasses(outcomes)) doubts.push('No test passes here, just as on the base.');
  if (checks.every(({ tests }) => !tests) && addsExit(edits, EXITS_ON_LOAD))
    doubts.push('The new code exits as it is loaded, and no check tells how many tests ran.');
  return doubts;
}

/** The other parts' tests show nothing of a change to one whose own tests do not run here. */
function untestedIn(project: Project, edits: Edit[]): string[] {
  const untested = untestedParts(project);
  const ownerOf = (path: string): Part | undefined =>
    project.parts?.filter((part) => isSourceOf(part, path)).toSorted((a, b) => b.folder.length - a.folder.length)[0];
  return untested.flatMap(({ name, check }) => {
    const edit = edits.find(({ path }) => ownerOf(path)?.name === name);
    return edit ? `${show(edit.path)} is changed, and its tests do not run here: \`${check.run}\` is left to CI.` : [];
  });
}

const MAX_DENIALS = 5;

/** What the agent is told of the red runs, and what the sandbox refused them. */
export async function failureOf(reds: Red[], { outcomes, earlier }: Checked): Promise<GateResult['failure']> {
  const before = outcomes.flatMap(({ command }) => earlier(command));
  // A refusal that a passing run met too, such as a tool's call home, is not why this one is red.
  const refusals = ({ denials }: Outcome) => notMetBy([...before, ...outcomes].filter(passed), denials);
  const describe = async ({ outcome, symptom, failures }: Red) => {
    const refused = refusals(outcome).map(({ call }) => `The sandbox refused: ${call}`);
    const advice =
      refused.length > 0 ? ['If the task depends on that, answer `blocked`, and try no way around it.'] : [];
    return [symptom, await usefulOutput(outcome.output, failures), ...refused, ...advice].join('\n');
  };
  const [first] = reds;
  if (!first) return undefined;
  const ofChecks = reds.flatMap(({ outcome }) => (outcome.role === 'check' ? refusals(outcome) : []));
  return {
    symptom: first.symptom.replace(/\s+/g, ' '),
    output: (await Promise.all(reds.slice(0, 3).map(describe))).join('\n\n'),
    denials: reds.flatMap(({ outcome }) => refusals(outcome)).slice(0, MAX_DENIALS),
    newlyRefused: notMetBy(before, ofChecks).map(({ call }) => call),
  };
}

const notMetBy = (runs: Outcome[], denials: Denial[]): Denial[] =>
  denials.filter(({ call }) => !runs.some((run) => run.denials.some((met) => met.call === call))).slice(0, MAX_DENIALS);
