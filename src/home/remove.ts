import { readdir, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { ifPresent, namesIn } from './files.js';
import { type CheckoutPlace, copiesDir, gateBesideWorktrees, visibleCheckouts } from './paths.js';

// `command -p` finds the system's own program, where the `rm` on PATH may move things to the trash.
// Whether Ctrl-C ends a command in the middle of a removal is for that command to say.
const REMOVE_TREE = `trap '' INT
command -p rm -rf -- "$1" 2>/dev/null || { command -p chmod -R u+rwx "$1"; command -p rm -rf -- "$1"; }`;

/** Removes a file or a tree, also one that a test left read-only. */
export async function remove(path: string): Promise<void> {
  const found = await ifPresent(path);
  if (!found) return;
  if (!found.isDirectory()) return rm(path, { force: true });
  if (await removeIfFlat(path)) return;
  // Node's own `rm` queues every file of a tree at once, and all the worker's other file operations wait behind those.
  const { failed, stderr } = await execa('/bin/sh', ['-c', REMOVE_TREE, 'sh', path], { reject: false });
  if (failed) throw new Error(`Could not remove ${path}: ${stderr.slice(-500)}`);
}

/** A folder with no other in it, such as each `__pycache__` of a virtualenv, is not worth a process. */
async function removeIfFlat(folder: string): Promise<boolean> {
  try {
    if ((await readdir(folder, { withFileTypes: true })).some((entry) => entry.isDirectory())) return false;
    await rm(folder, { recursive: true, force: true });
    return true;
  } catch {
    // The system's `rm` then says why, unless `chmod` cures it.
    return false;
  }
}

const AT_ONCE = 4;

/** For a folder of checkouts, or one with such `inner` folders. They go side by side, since a removal mostly waits for the disk. */
export async function removeEach(folder: string, ...inner: string[]): Promise<void> {
  const inTurn = pLimit(AT_ONCE);
  for (const each of [...inner, folder]) {
    const names = (await ifPresent(each))?.isDirectory() ? await namesIn(each) : [];
    await Promise.allSettled(names.map((name) => inTurn(remove, join(each, name))));
  }
  // This one fails for whatever could not be removed.
  await remove(folder);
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
  if (!visible) return removeEach(copiesDir(place));
  await removeEach(visible, copiesDir(place));
  for (const folder of [gateBesideWorktrees(place.worktrees), place.worktrees]) await removeIfEmpty(folder);
}
