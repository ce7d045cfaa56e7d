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
  const since = await steps.run('findUsersWork', { base: branch.judgedBase });
  if (!since || !(await branch.check(empty)).green) return;
  const subject = { commit: empty.commit, tree: empty.tree, editedTests: [] };
  const review = await reviews.ofChange({ point: 'branch', base: since, subject, complete: true }, true);
  if (review?.verdict !== 'approve' || review.findings.some(breaksTask)) return;
  await branch.advanceTo(empty);
  throw new DoneByUser(`The review found it done by the commits since ${since.slice(0, 7)}.`);
}
