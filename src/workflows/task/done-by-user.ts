import type { Candidate } from '../../activities/index.js';
import { breaksTask } from './findings.js';
import type { TaskRun } from './run.js';

/** Ends a task whose work the user has done on the default branch. */
export class DoneByUser extends Error {}

/**
 * For an implementer that found nothing left to do. Its word counts for nothing: the user must have changed the default
 * branch for this task, the done-check must pass there, and a review of their commits must find the task done.
 */
export async function endIfDoneByUser({ branch, steps, reviews }: TaskRun, empty: Candidate): Promise<void> {
  const usersWork = await steps.run('findUsersWork', { base: branch.judgedBase });
  if (!usersWork) return;
  const { green, doneCheckFails } = await branch.check(empty);
  if (!green || doneCheckFails) return;
  // The default branch itself is reviewed, so that a parent's work is not taken for the user's.
  const { since, commit, tree } = usersWork;
  const subject = { commit, tree, editedTests: [] };
  const review = await reviews.ofChange({ point: 'branch', base: since, subject, complete: true }, true);
  // No late review would follow a stand-in's.
  if (review?.by !== 'reviewer' || review.verdict !== 'approve' || review.findings.some(breaksTask)) return;
  await branch.advanceTo(empty);
  throw new DoneByUser(`The review found it done by the commits since ${since.slice(0, 7)}.`);
}
