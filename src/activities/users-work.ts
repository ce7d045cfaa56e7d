import parseDiff from 'parse-diff';
import type { TaskStep } from '../domain/task.js';
import { changesBetween, pathsOf } from '../git/diff.js';
import { existingCommits } from '../git/history.js';
import { isAncestor } from '../git/run.js';
import type { Night } from '../night/night.js';

const SAYS_DONE = /\b(done|did|made|applied|bumped|updated|upgraded|fixed|merged|landed|pushed)\b/i;

/**
 * The commit that a task was blocked on, if the user has since changed the default branch for it: in the files of its
 * blocker's patch, or, with no patch, by their own word.
 */
export async function findUsersWork(
  night: Night,
  { number }: TaskStep,
  { base }: { base: string },
): Promise<string | undefined> {
  const { profile, opening, store } = night;
  const now = opening.origin.base.commit;
  const [known] = await existingCommits(profile, [base]);
  if (!known || !(await isAncestor(profile, now, known))) return undefined;
  for (const blocker of store.record.blockers.filter(({ task }) => task === number)) {
    const [since] = await existingCommits(profile, [blocker.base]);
    if (!since) continue;
    const changed = pathsOf(await changesBetween(profile, since, now));
    const patched = parseDiff(blocker.patch ?? '').flatMap(({ from, to }) => [from, to]);
    const isTheirs = (path: string): boolean =>
      blocker.patch ? patched.includes(path) : SAYS_DONE.test(blocker.answer ?? '');
    if (changed.some((path) => !opening.tonight.taskFiles.includes(path) && isTheirs(path))) return since;
  }
  return undefined;
}
