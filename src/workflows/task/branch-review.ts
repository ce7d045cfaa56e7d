import type { Finding } from '../../domain/answers.js';
import { judgeTestEdits, leaveUnfixed } from './blocked.js';
import { breaksTask } from './findings.js';
import type { TaskRun } from './run.js';
import { ensureGreen, Unit } from './unit.js';

const CHALLENGE_ROUNDS = 3;

/** Any commits that the reviewer missed, then the whole branch against its base. */
export async function reviewBranch(task: TaskRun): Promise<void> {
  const { branch, reviews } = task;
  // The commit whose review was postponed did not join the branch.
  if (branch.isReviewed && reviews.challenged && reviews.pending) reviews.clearPending();
  if (branch.isReviewed && reviews.pending?.point === 'challenge' && !branch.hasMoved) return;
  if (!branch.isReviewed) await reviewHead(task, 'unit', branch.lastReviewed);
  if (!reviews.challenged) await reviewHead(task, 'branch', branch.base);
}

/** The adversarial review, once the ordinary ones are clean. */
export async function challenge(task: TaskRun): Promise<void> {
  const { input, branch, reviews, log } = task;
  const thorough = input.rules.adversarial === 'thorough';
  const owesReviews = (): boolean => reviews.pending !== undefined && reviews.pending.point !== 'challenge';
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

async function reviewHead(task: TaskRun, point: 'unit' | 'branch', base: string): Promise<void> {
  const review = await task.reviews.ofHead(point, base);
  if (!review) return;
  task.branch.markReviewed();
  await fix(task, task.reviews.toFix(review));
  judgeTestEdits(task);
}

async function fix(task: TaskRun, findings: Finding[]): Promise<void> {
  if (findings.length === 0) return;
  await ensureGreen(task);
  await new Unit(task, 'mend').build({ reason: 'findings', findings });
  task.night.freeSlot(task.branch.head);
}
