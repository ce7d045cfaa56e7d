import type { Finding } from '../../domain/answers.js';
import { blockedByTestEdits, leaveUnfixed } from './blocked.js';
import { breaksTask } from './findings.js';
import type { TaskRun } from './run.js';
import { listOf } from './test-edits.js';
import { ensureGreen, Unit } from './unit.js';

const CHALLENGE_ROUNDS = 3;

/** Work that was kept at an early end has had no review, and no dependent builds on it for good before it has. */
export async function reviewKeptWork(task: TaskRun): Promise<void> {
  const { branch, reviews, night } = task;
  if (branch.isReviewed || reviews.pending) return;
  night.freeSlot();
  await reviewHead(task, 'unit', branch.lastReviewed);
}

/** Any commits that the reviewer missed, then the whole branch against its base. */
export async function reviewBranch(task: TaskRun): Promise<void> {
  const { branch, reviews } = task;
  // The commit whose review was postponed did not join the branch.
  if (branch.isReviewed && reviews.challenged && reviews.pending) reviews.clearPending();
  if (branch.isReviewed && reviews.pending?.point === 'challenge' && !branch.hasMoved) return;
  if (!branch.isReviewed) await reviewHead(task, 'unit', branch.lastReviewed);
  if (!reviews.challenged) await reviewHead(task, 'branch', branch.base);
}

/** The adversarial review, once the ordinary ones are clean, unless it ran beside the last unit's. */
export async function challenge(task: TaskRun): Promise<void> {
  const { input, branch, reviews, log } = task;
  const thorough = input.rules.adversarial === 'thorough';
  const owesReviews = (): boolean => reviews.pending !== undefined && reviews.pending.point !== 'challenge';
  const early = reviews.takeEarlyVerdict();
  if (early && !reviews.pending) {
    log.set({ challenge: early });
    reviews.challenged = true;
  }
  for (let round = 1; !reviews.challenged && !owesReviews(); round++) {
    const review = await reviews.ofHead('challenge', branch.base);
    if (!review) break;
    log.set({ challenge: review.verdict });
    const findings = reviews.toFix(review, thorough ? undefined : breaksTask);
    if (round === CHALLENGE_ROUNDS) leaveUnfixed(task, findings);
    else await fix(task, findings);
    reviews.challenged = !thorough || findings.length === 0 || round === CHALLENGE_ROUNDS;
  }
  if (input.progress?.pending) reviews.showPending();
}

/** Weakened tests need a yes. After a no, the implementer gets one round to put them back or to give its reason. */
export async function settleTestEdits(task: TaskRun): Promise<void> {
  const { branch, reviews, tests } = task;
  const isSettled = (): boolean => tests.weakened.length === 0 || tests.verdictOn()?.accepted === true;
  // The stand-in's word holds only while the reviewer is away.
  const isOwed = tests.verdictOn()?.by === 'standIn' && !reviews.pending;
  if (isSettled() && !isOwed) return;
  // A review may not have heard of these tests yet, or of the implementer's latest reason.
  if (isOwed || tests.handedBack || !tests.verdictOn())
    await fix(task, reviews.toFix(await reviews.ofHeadNow(branch.base)));
  if (isSettled()) return;
  const verdict = tests.verdictOn();
  if (!verdict || tests.handedBack) throw blockedByTestEdits(task);
  tests.handedBack = true;
  task.log.failure(`The reviewer did not accept the test edits: ${listOf(tests.weakened)}`);
  const objection = verdict.objection && `The reviewer says: ${verdict.objection}`;
  await new Unit(task, 'mend').build({ reason: 'tests', feedback: [...tests.weakened, objection].join('\n').trim() });
  await settleTestEdits(task);
}

/** Tests that notice nothing, or that are flaky, go back to the implementer once. */
export async function settleProof(task: TaskRun): Promise<void> {
  const { input, branch, log, night } = task;
  // A task that was published with such tests has had that chance.
  if (input.progress?.done && !input.followUps.some(({ order }) => order)) return;
  const stress = await branch.stressed();
  if (!stress?.handBack) return;
  log.failure(`Tests handed back: ${stress.objection}`);
  await new Unit(task, 'mend').build({ reason: 'proof', feedback: stress.objection });
  night.release(branch.head);
}

async function reviewHead(task: TaskRun, point: 'unit' | 'branch', base: string): Promise<void> {
  const review = await task.reviews.ofHead(point, base);
  if (!review) return;
  task.branch.markReviewed();
  await fix(task, task.reviews.toFix(review));
}

async function fix(task: TaskRun, findings: Finding[]): Promise<void> {
  if (findings.length === 0) return;
  await ensureGreen(task);
  await new Unit(task, 'mend').build({ reason: 'findings', findings });
  task.night.release(task.branch.head);
}
