import type { RefusedWork } from '../domain/record.js';
import type { TaskStep } from '../domain/task.js';
import { type Size, sizeOf, subjectsOf, treeOf } from '../git/commit.js';
import { existingCommits } from '../git/history.js';
import { isAncestor } from '../git/run.js';
import { moveBranch, writeFiles } from '../git/worktree.js';
import type { Night } from '../night/night.js';
import { readyWorktree } from '../night/worktree.js';
import { inspectCommit } from './inspect.js';

/**
 * Puts a follow-up's work back on the branch, whose head is `onto`. Nothing if git has pruned it, if the branch has
 * moved another way, or if the boundary no longer lets it through.
 */
export async function restoreWork(
  night: Night,
  step: TaskStep,
  { onto, head, base }: { onto: string } & Pick<RefusedWork, 'head' | 'base'>,
): Promise<{ tree: string; units: string[]; editedTests: string[]; size: Size } | undefined> {
  const { profile } = night;
  const present = await existingCommits(profile, [head, base]);
  if (!present.includes(head) || !present.includes(base) || !(await isAncestor(profile, onto, head))) return undefined;
  const [tree, units, size, { editedTests, violations }] = await Promise.all([
    treeOf(profile, head),
    subjectsOf(profile, base, head),
    sizeOf(profile, base, head),
    inspectCommit(night, step.number, { base, head, message: '' }),
  ]);
  if (violations.length > 0) return undefined;
  const worktree = await readyWorktree(night, step);
  await writeFiles(worktree, tree);
  await moveBranch(worktree, head);
  await readyWorktree(night, step, { prepareAgain: true });
  return { tree, units, editedTests, size };
}
