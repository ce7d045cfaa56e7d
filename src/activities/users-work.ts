import parseDiff from 'parse-diff';
import { saysDone } from '../domain/accept.js';
import type { TaskStep } from '../domain/task.js';
import { treeOf } from '../git/commit.js';
import { changesBetween, pathsOf } from '../git/diff.js';
import { existingCommits } from '../git/history.js';
import { isAncestor } from '../git/run.js';
import type { Night } from '../night/night.js';

/** What the user has committed for a task, up to the default branch's last commit. Nothing unless `base` holds that. */
export async function findUsersWork(
  night: Night,
  { number }: TaskStep,
  { base }: { base: string },
): Promise<{ since: string; commit: string; tree: string } | undefined> {
  const { profile, opening } = night;
  const { commit } = opening.origin.base;
  const [known] = await existingCommits(profile, [base]);
  if (!known || !(await isAncestor(profile, commit, known))) return undefined;
  const since = await changedForTaskSince(night, number);
  return since ? { since, commit, tree: await treeOf(profile, commit) } : undefined;
}

/**
 * The commit that a task was blocked on, if the user has since changed the default branch for it: in the files of its
 * blocker's patch, or, with no patch, by their own word.
 */
export async function changedForTaskSince(
  { profile, opening, store }: Night,
  number: number,
): Promise<string | undefined> {
  const now = opening.origin.base.commit;
  for (const blocker of store.record.blockers.filter(({ task }) => task === number)) {
    const [since] = await existingCommits(profile, [blocker.base]);
    if (!since) continue;
    const changed = pathsOf(await changesBetween(profile, since, now));
    const patched = parseDiff(blocker.patch ?? '').flatMap(({ from, to }) => [from, to]);
    const isTheirs = (path: string): boolean =>
      blocker.patch ? patched.includes(path) : saysDone(blocker.answer ?? '');
    if (changed.some((path) => !opening.tonight.taskFiles.includes(path) && isTheirs(path))) return since;
  }
  return undefined;
}
