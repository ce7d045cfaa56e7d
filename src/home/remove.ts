import { lstatSync } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import { execa } from 'execa';
import { type CheckoutPlace, copiesDir, gateBesideWorktrees, visibleCheckouts } from './paths.js';

/** Removes a tree, also one that a test left read-only. */
export async function remove(path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch(async () => {
    if (lstatSync(path).isDirectory()) await execa('chmod', ['-R', 'u+rwx', path]);
    await rm(path, { recursive: true, force: true });
  });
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
