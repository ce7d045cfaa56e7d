import { type LeftOut, namePaths } from '../domain/left-out.js';
import { toText } from './disk.js';
import { foreignIn } from './prepared.js';
import { type Reading, readFolder } from './read-folder.js';
import { submoduleEdits } from './submodule-edits.js';
import { folderOf, type Worktree } from './worktree-folder.js';

/**
 * A worktree's files as a tree, and what of the work that tree lacks. The worktree's own index is left alone, so the
 * agent's `git diff` still shows its work.
 */
export async function snapshotWorktree(worktree: Omit<Worktree, 'branch'>): Promise<Reading> {
  const folder = await folderOf(worktree);
  const foreign = await foreignIn(folder, worktree.foreign);
  const reading = await readFolder(folder, foreign);
  const edits = await submoduleEdits(worktree.repo, folder, reading.submodules, [...foreign.roots].map(toText));
  const inSubmodules = [...edits].map(
    ([path, files]): LeftOut => ({
      path,
      why: `is a submodule, which a task cannot change, and has changes: ${namePaths(files)}. Undo them.`,
    }),
  );
  return { ...reading, leftOut: [...reading.leftOut, ...inSubmodules] };
}
