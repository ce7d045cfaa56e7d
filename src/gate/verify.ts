import type { Baseline, GateResult, Project, Receipt } from '../domain/evidence.js';
import { changesBetween } from '../git/diff.js';
import { snapshotOf } from '../git/overlay.js';
import type { Profile } from '../home/profile.js';
import { shared } from '../project/steps.js';
import { type Checked, runChecks } from './checks.js';
import { doubtsOn } from './doubts.js';
import { Ended } from './ended.js';
import { failureOf } from './failure.js';
import { type Attempt, attemptProof, judgeProof, type Proof } from './proof.js';
import { recallResult } from './results.js';
import { readEdits } from './test-edits.js';
import { type Gate, isSlow } from './trial.js';
import { findWeakened, runOldTests } from './weakened.js';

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
}

/** The checks, the done-check and the proof, on exactly `commit`. */
export function verify(profile: Profile, request: VerifyRequest): Promise<GateResult> {
  return shared(profile, request.id, () =>
    examine(profile, request).catch((error) => {
      if (!(error instanceof Ended)) throw error;
      const reason = 'The checks were stopped.';
      const receipt: Receipt = { commit: request.commit, evidence: 'unverified', reason, runs: [], notVerified: [] };
      return { green: false, receipt, failure: { symptom: reason, output: '' }, weakened: [] };
    }),
  );
}

async function examine(profile: Profile, request: VerifyRequest): Promise<GateResult> {
  const { commit, prove, project } = request;
  const command = request.command?.trim() || undefined;
  const [gate, base, head, edits] = await Promise.all([
    openGate(profile, request),
    snapshotOf(profile, request.base),
    snapshotOf(profile, commit),
    changesBetween(profile, request.base, commit).then((changes) => readEdits(profile, changes)),
  ]);
  const checking = runChecks(gate, base, head, edits);
  // Slow runs take turns anyway, so there the rest is spared when the checks are red.
  const goOn = !isSlow(gate) || (await checking).reds.length === 0;
  const [checked, attempt, old] = await Promise.all([
    checking,
    goOn ? attemptProof(gate, { base, head, edits, command, prove }) : ({ tests: [] } as Attempt),
    goOn && prove ? runOldTests(gate, head, edits, command) : [],
  ]);
  const proof = await judgeProof(attempt, checked, edits, command);
  const { weakened, runs } = prove ? findWeakened(edits, checked, old, attempt.here) : { weakened: [], runs: [] };
  const reds = [...checked.reds, ...(proof.red ? [proof.red] : [])];
  const doubts = await doubtsOn(profile, commit, checked, edits);
  const receipt: Receipt = {
    commit,
    ...grade(reds[0]?.symptom ?? doubts[0], proof, checked),
    runs: [...checked.runs, ...proof.runs, ...runs],
    notVerified: [
      ...doubts,
      ...proof.notVerified,
      ...(project.unread ?? []).map((path) => `${path} cannot be parsed on the base, so its checks were not found.`),
      ...project.checks.filter(({ where }) => where === 'ci').map(({ run }) => `\`${run}\` is left to CI.`),
    ],
  };
  return { green: reds.length === 0, receipt, weakened, failure: await failureOf(reds, checked) };
}

async function openGate(profile: Profile, { id, project, baseline }: VerifyRequest): Promise<Gate> {
  const { tree } = await snapshotOf(profile, baseline.commit);
  const outcomes = await Promise.all(baseline.runs.map(({ command }) => recallResult(profile, tree, command)));
  const recorded = (command: string) =>
    outcomes.flatMap((each) => (each?.command === command ? [each] : [])).slice(0, 1);
  return { profile, id, project, baseline, recorded };
}

function grade(
  objection: string | undefined,
  { shown, unmoved }: Proof,
  { runs }: Checked,
): Pick<Receipt, 'evidence' | 'reason'> {
  if (objection) return { evidence: 'unverified', reason: objection };
  const pass = runs.some(({ result }) => result === 'excused') ? 'add no failure to the baseline' : 'pass';
  if (shown) return { evidence: 'proven', reason: `${shown}, and the checks ${pass}.` };
  if (unmoved) return { evidence: 'unverified', reason: unmoved };
  return { evidence: 'checked', reason: `The checks ${pass}, but nothing was shown to fail without this change.` };
}
