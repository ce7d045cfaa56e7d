import type { Finding } from '../domain/answers.js';
import type { PendingReview } from '../domain/record.js';
import { judgeTestEdits } from './blocked.js';
import { breaksTask, leaveUnfixed, toFix } from './findings.js';
import { ensureGreen } from './merge.js';
import { askReviewer, type Review, reportPending } from './review.js';
import { Unit } from './unit.js';
import type { Work } from './work.js';

const CHALLENGE_ROUNDS = 3;

/** Any commits that the reviewer missed, then the whole branch against its base. */
export async function reviewBranch(work: Work): Promise<void> {
  const reviewed = work.lastReviewed === work.head;
  if (reviewed && work.challenged && work.pending) {
    // The commit whose review was postponed did not join the branch.
    work.pending = undefined;
    work.set({ reviewsPending: false, pendingReview: null });
  }
  if (reviewed && work.pending?.point === 'challenge' && work.head === work.brief.resume?.head) return;
  if (!reviewed) await reviewHead(work, 'unit', work.lastReviewed);
  if (!work.challenged) await reviewHead(work, 'branch', work.base);
}

/** The adversarial review, once the ordinary ones are clean. */
export async function challenge(work: Work): Promise<void> {
  const thorough = work.brief.rules.adversarial === 'thorough';
  const owesReviews = (): boolean => work.pending !== undefined && work.pending.point !== 'challenge';
  for (let round = 1; !work.challenged && !owesReviews(); round++) {
    const review = await askAboutHead(work, 'challenge', work.base);
    if (!review) break;
    work.set({ challenge: review.verdict });
    const findings = toFix(work, review, thorough ? undefined : breaksTask);
    if (round === CHALLENGE_ROUNDS) leaveUnfixed(work, findings);
    else await fix(work, findings);
    work.challenged = !thorough || findings.length === 0 || round === CHALLENGE_ROUNDS;
  }
  if (work.brief.resume?.pending) reportPending(work);
}

async function reviewHead(work: Work, point: 'unit' | 'branch', base: string): Promise<void> {
  const review = await askAboutHead(work, point, base);
  if (!review) return;
  work.lastReviewed = work.head;
  await fix(work, toFix(work, review));
  judgeTestEdits(work);
}

function askAboutHead(work: Work, point: PendingReview['point'], base: string): Promise<Review | undefined> {
  return askReviewer(work, {
    point,
    base,
    complete: true,
    subject: { commit: work.head, tree: work.tree, editedTests: work.editedTests },
  });
}

async function fix(work: Work, findings: Finding[]): Promise<void> {
  if (findings.length === 0) return;
  await ensureGreen(work);
  await new Unit(work, 'mend').build({ reason: 'findings', findings });
  await work.line.freeSlot(work.head);
}
