import { TemporalFailure } from '@temporalio/workflow';
import { endingEvents } from '../domain/endings.js';
import { namePaths } from '../domain/left-out.js';
import type { Ending, Progress, TaskOutcome } from '../domain/task.js';
import { advance, snapshot } from './candidate.js';
import { answerThreads, giveUpErrands } from './errands.js';
import { isBlockedByLeftOut } from './left-out.js';
import { Ended } from './line.js';
import { causeOf, homeStep, patientStep, step } from './steps.js';
import type { Work } from './work.js';

export async function publish(work: Work): Promise<TaskOutcome> {
  work.line.throwIfHalted();
  const { receipt } = work.gate ?? {};
  work.set({ receipt, evidence: receipt?.evidence });
  const { resume, errands, dependsOn } = work.brief;
  if (errands.some(({ stackOn }) => stackOn !== undefined)) work.set({ dependsOn });
  const moved = work.head !== resume?.head;
  if (moved) work.set({ ci: null });
  const published = await announce(work, 'done', true);
  if (published) await answerThreads(work);
  await closeWork(work, !published || work.pending !== undefined);
  work.set({ status: 'done', step: null, finished: new Date().toISOString() });
  if (errands.length > 0 && moved) work.set({ errands: null });
  else if (errands.length > 0) work.journal.add({ type: 'errands', task: work.brief.number, left: [] });
  if (!resume?.done) work.note(work.pending ? 'Done, with reviews pending' : 'Done');
  else if (moved || !work.pending)
    work.note(work.pending ? 'Updated, with reviews pending' : 'Updated, and fully reviewed');
  return outcomeOf(work);
}

/** Ends a task that is blocked, skipped or stopped. Its work is kept, and goes through the boundary like any other. */
export async function endShort(work: Work, error: unknown): Promise<TaskOutcome> {
  const cause = work.line.halted ?? endingOf(work, error);
  await work.line.jobsEnded();
  const onErrand = work.brief.errands.length > 0 && cause.by !== 'parent';
  if (onErrand) giveUpErrands(work, cause);
  // Only what was found out about a published task's work, or its parent's, takes anything away from it.
  const ownFault = !work.line.halted && error instanceof TemporalFailure;
  const published = work.brief.resume?.done === true;
  if (published && ownFault && !onErrand)
    work.report({ type: 'needsYou', text: `It could not be brought up to date: ${causeOf(error)}` });
  if (onErrand || (published && (ownFault || cause.status !== 'blocked'))) return leaveAsPublished(work);

  const kept = await keepWork(work, cause).catch((failure) => {
    if (!(failure instanceof TemporalFailure)) throw failure;
    if (causeOf(failure) !== causeOf(error))
      work.report({
        type: 'needsYou',
        text: `Its unfinished work could not be committed, so its worktree is kept: ${causeOf(failure)}`,
      });
    return false;
  });
  const publishable = cause.status === 'blocked' && cause.by === 'work' && work.head !== work.base;
  // The slot is kept, so that the night counts this ending before it starts another task. A parent may need it, though.
  if (publishable && !work.brief.parentsFinal) await work.line.freeSlot();
  const push =
    publishable &&
    (await work.line.finalParents().then(
      () => true,
      () => false,
    ));
  work.set({
    reviewsPending: false,
    pendingReview: null,
    evidence: null,
    receipt: work.gate?.green === false ? work.gate.receipt : null,
  });
  work.journal.add(...endingEvents(work.brief.number, cause, new Date().toISOString()));
  const announced = await announce(work, cause.status, push);
  await closeWork(work, !kept || !announced);
  return outcomeOf(work, cause);
}

function endingOf(work: Work, error: unknown): Ending {
  if (error instanceof Ended) return error.ending;
  if (!(error instanceof TemporalFailure)) throw error;
  const symptom = causeOf(error);
  return {
    status: 'blocked',
    by: 'work',
    blocker: { symptom, attempts: work.attempts, needs: `Nightshift could not go on: ${symptom}` },
  };
}

/** False when something is left that only the worktree holds. */
async function keepWork(work: Work, ending: Ending): Promise<boolean> {
  if (!work.head) return true;
  const candidate = await snapshot(work, undefined, 'unfinished');
  const missing = namePaths(candidate.leftOut.map(({ path }) => path));
  if (missing && !isBlockedByLeftOut(ending))
    work.report({ type: 'needsYou', text: `Its worktree is kept, since no commit could take ${missing}.` });
  if (candidate.violations.length > 0) return false;
  await advance(work, candidate);
  return !missing;
}

// An interrupted follow-up takes nothing away from a task that was done: the next one starts from the same place.
async function leaveAsPublished(work: Work): Promise<TaskOutcome> {
  const { rules, parents } = work.brief;
  const resume = work.published ?? work.brief.resume;
  // The receipt has not seen the commits that others have added.
  if (resume?.head !== work.brief.resume?.head) work.set({ receipt: null, evidence: null });
  const retryAt = new Date(Date.now() + rules.retryMs).toISOString();
  const pending = resume?.pending && { ...resume.pending, retryAt, named: false };
  if (resume && work.head)
    await returnTo(work, resume).then(
      () => closeWork(work, pending !== undefined),
      (error) =>
        work.report({
          type: 'needsYou',
          text: `Its worktree could not go back to the published commit, and is kept: ${causeOf(error)}`,
        }),
    );
  work.set({
    step: null,
    head: resume?.head,
    baseCommit: resume?.base,
    reviewsPending: pending !== undefined,
    pendingReview: pending ?? null,
  });
  await work.journal.written();
  return { progress: resume && { ...resume, pending }, parents, unchanged: true };
}

async function returnTo(work: Work, { head, base = work.base }: Progress): Promise<void> {
  const order = {
    commit: head,
    base,
    discard: work.draft ?? (work.merging ? 'unknown' : { tree: work.tree }),
  } as const;
  const size = await step('Return to the published commit').advance(work.next('advance'), order);
  work.set({ size });
  Object.assign(work, { head, base, merging: undefined, draft: undefined });
}

/** Tells origin and GitHub how the task stands. False when that failed. */
async function announce(work: Work, status: 'done' | Ending['status'], push: boolean): Promise<boolean> {
  if (status === 'done') work.set({ step: 'Publish' });
  try {
    return await work.line.unlessHalted(async () => {
      const pushed = !push || (await patientStep('Push').push(work.next('push'), { head: work.head }));
      const order = { status, head: push && pushed ? work.head : undefined };
      return (await homeStep('Draft PR').publish(work.next('publish'), order)) && pushed;
    });
  } catch (error) {
    work.report({ type: 'needsYou', text: `It could not be published, and its worktree is kept: ${causeOf(error)}` });
    return false;
  }
}

async function closeWork(work: Work, keepWorktree: boolean): Promise<void> {
  if (keepWorktree || !work.head) return;
  await step('Remove the worktree')
    .closeWork(work.next('close'), { empty: work.head === work.base, head: work.head })
    .catch((error) => work.note(`The worktree could not be removed: ${causeOf(error)}`));
}

async function outcomeOf(work: Work, ending?: Ending): Promise<TaskOutcome> {
  await Promise.all([work.journal.written(), work.line.told]);
  const progress = work.head ? work.progress(ending === undefined) : undefined;
  return { ending, progress, parents: work.parents, sleptMs: work.line.sleptMs };
}
