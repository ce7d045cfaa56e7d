import type { KeptChange } from '../domain/evidence.js';
import type { TaskStep } from '../domain/task.js';
import { scratchCommit, snapshotTree, treeOf } from '../git/commit.js';
import { existingCommits } from '../git/history.js';
import { type Worktree, writeFiles } from '../git/worktree.js';
import type { Night } from '../night/night.js';
import { mergingPackages } from '../packages/merge.js';

/**
 * Puts the change that the user has given leave for back into the worktree, where the implementer took it out. Nothing
 * if there is none, or if git has since pruned it.
 */
export async function restoreKeptChange(
  night: Night,
  { id, number }: TaskStep,
  worktree: Worktree,
  head: string,
): Promise<KeptChange | undefined> {
  const { profile } = night;
  const { keptChange, acceptedHead } = night.task(number);
  if (!keptChange) return undefined;
  // It is still there, with whatever the user has made of it.
  if ((await snapshotTree(worktree)) !== (await treeOf(profile, head))) return keptChange;
  const [kept] = await existingCommits(profile, [keptChange.commit]);
  if (!kept) return undefined;
  // It takes the place of what the implementer did without it.
  const change = acceptedHead ? await scratchCommit(profile, await treeOf(profile, kept), [acceptedHead]) : kept;
  await writeFiles(worktree, (await mergingPackages(profile, id)(head, change)).tree);
  return keptChange;
}
