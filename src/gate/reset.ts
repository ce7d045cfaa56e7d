import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { checkOut, refreshIndex } from '../git/checkout.js';
import type { Change } from '../git/diff.js';
import { digest } from '../home/digest.js';
import { ifPresent } from '../home/files.js';
import { readNote, writeNote } from '../home/note.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { isWithin } from '../jobs/launch.js';
import { copyInto } from '../project/copy.js';
import { eraseOutputs } from '../project/erase.js';
import { dateSources, type InstallSnapshot, outdatedBuilds } from '../project/install-snapshot.js';
import { plantingSchema, plantSeeds } from '../project/seed.js';

/**
 * Leaves in `dir` the commit, the snapshot's seeds and the `copy` files, and nothing else.
 * `changes` lead from the snapshot's commit to this one. `plant` is for a checkout that is used only once.
 */
export async function resetCheckout(
  profile: Profile,
  dir: string,
  commit: string,
  { installed, changes }: { installed?: InstallSnapshot; changes: Change[] },
  plant = restoreInstall,
): Promise<void> {
  const roots = installed?.roots ?? [];
  await checkOut(profile, dir, commit, roots).catch(async () => {
    // An earlier run may have left what git cannot remove, such as a read-only folder.
    await remove(dir);
    await checkOut(profile, dir, commit);
  });
  if (installed && roots.length > 0) {
    await plant(installed, dir);
    // What the commit tracks wins over what the base generated.
    const overlaps = changes.some(({ after }) => after && roots.some((root) => isWithin(after.path, root)));
    if (overlaps) await checkOut(profile, dir, commit, roots);
    await eraseOutputs(profile, dir, await outdatedBuilds(installed, dir, changes));
    if (installed.built && (await dateSources(profile, dir, changes))) await refreshIndex(profile, dir);
  }
  await copyInto(profile, dir);
}

const plantedSchema = plantingSchema.extend({ identity: z.string() });

/** Makes a checkout's dependencies and build outputs the snapshot's again. Its note is as old as their last reset. */
async function restoreInstall(installed: InstallSnapshot, dir: string): Promise<void> {
  const file = join(dir, '..', 'planted.json');
  const earlier = await readNote(file, plantedSchema);
  if (earlier?.identity === (await identityOf(installed, dir)) && (await untouchedSince(file, dir, installed.roots)))
    return;
  const planting = await plantSeeds(installed.seeds, dir, earlier);
  await writeNote(file, { ...planting, identity: await identityOf(installed, dir) });
}

// Moving the folder above a root leaves no mark on the root's own time.
async function identityOf({ keys, roots }: InstallSnapshot, dir: string): Promise<string> {
  return digest(keys, await Promise.all(roots.map(async (root) => (await ifPresent(join(dir, root)))?.ino)));
}

/** `find` walks several times faster than `mirror`, and does not hold up the worker meanwhile. */
async function untouchedSince(stamp: string, dir: string, roots: string[]): Promise<boolean> {
  const args = [...roots.map((root) => `./${root}`), '-cnewer', stamp, '-print', '-quit'];
  const { failed, stdout } = await execa('find', args, { cwd: dir, reject: false });
  return !failed && stdout === '';
}
