import { rmdir, unlink } from 'node:fs/promises';
import { execa } from 'execa';
import { ifExists, ifPresent } from './files.js';
import { type CheckoutPlace, copiesDir, gateBesideWorktrees, visibleCheckouts } from './paths.js';

// `command -p` finds the system's own program, where the `rm` on PATH may move things to the trash.
const REMOVE_TREE = 'command -p rm -rf -- "$1" || { command -p chmod -R u+rwx "$1"; command -p rm -rf -- "$1"; }';

/** Removes a file or a tree, also one that a test left read-only. */
export async function remove(path: string): Promise<void> {
  if (!(await ifPresent(path))?.isDirectory()) return ifExists(unlink(path));
  // Node's own `rm` queues every file of a tree at once, and all the worker's other file operations wait behind those.
  await execa('/bin/sh', ['-c', REMOVE_TREE, 'sh', path]);
}

/** A folder that the user made for us, in a place that we cannot write to, stays too. */
export const removeIfEmpty = (folder: string): Promise<void> =>
  rmdir(folder).catch((error) => {
    if (!['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'EROFS', 'EBUSY'].includes(error.code))
      throw error;
  });

/** Removes the checkouts that last for one night, once its jobs have ended. */
export async function removeCheckouts(place: CheckoutPlace): Promise<void> {
  const visible = visibleCheckouts(place);
  await remove(visible ?? copiesDir(place));
  if (visible)
    for (const folder of [gateBesideWorktrees(place.worktrees), place.worktrees]) await removeIfEmpty(folder);
}
