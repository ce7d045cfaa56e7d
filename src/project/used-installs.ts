import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { reviewSlots } from '../domain/slots.js';
import { digest } from '../home/digest.js';
import { freeBytes } from '../home/disk.js';
import { ifExists, ifPresent, makeParents, namesIn } from '../home/files.js';
import { readNote, writeNote } from '../home/note.js';
import { copiesDir, nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { isReachable } from './erase.js';
import { type Planting, plantingSchema, plantSeeds, type Seed } from './seed.js';

// Copying the dependencies and removing them is most of what an agent's checkout costs. So those of a checkout that has
// served move on to the next, where every file that has changed since it was copied is replaced from its seed.

const installSchema = plantingSchema.extend({ roots: z.array(z.string()) });

/** Their folders lie among the agents' copies, and go with those when the night closes. No job's id starts like this. */
const [READY, MOVING] = ['_install-', '_moving-'];

/** With less, the space is worth more than the time. */
const MIN_FREE_BYTES = 5e9;

/** A job made a folder read-only or unreadable, or the two folders are on different disks. */
const UNMOVABLE = ['EACCES', 'EPERM', 'EBUSY', 'EXDEV'];

/** Gives a worktree or an agent's copy the seeds' files. No job may be running in it. */
export async function plantInstall(profile: Profile, seeds: Seed[], dir: string): Promise<void> {
  const roots = seeds.flatMap((seed) => seed.roots);
  await rm(noteOf(profile, dir), { force: true });
  if (roots.length === 0) return;
  const used = await takeUsedInstall(profile, dir);
  const reused = used && (await plantFromUsed(used, seeds, dir));
  await writeNote(noteOf(profile, dir), { ...(reused || (await plantSeeds(seeds, dir))), roots });
}

/** For a checkout that is about to be removed, and in which no job runs. */
export async function keepUsedInstall(profile: Profile, dir: string): Promise<void> {
  const install = await readNote(noteOf(profile, dir), installSchema);
  await rm(noteOf(profile, dir), { force: true });
  // That many reviews may start at once.
  const hasEnough = (await readyFolders(profile)).length >= reviewSlots(profile.settings.parallel).length;
  if (!install || hasEnough || freeBytes(dir) < MIN_FREE_BYTES) return;
  const folder = newFolder(profile, MOVING);
  await mkdir(join(folder, 'files'), { recursive: true });
  if ((await moveRoots(install.roots, dir, join(folder, 'files'))) === 0) return remove(folder);
  await writeNote(join(folder, 'install.json'), install);
  await rename(folder, newFolder(profile, READY));
}

/** Gives the folder of one that no other checkout can take any more. */
async function takeUsedInstall(profile: Profile, dir: string): Promise<string | undefined> {
  // A move across disks would be a copy.
  if ((await ifPresent(copiesDir(profile)))?.dev !== (await ifPresent(dir))?.dev) return undefined;
  for (const ready of await readyFolders(profile)) {
    const folder = newFolder(profile, MOVING);
    // Another checkout may have taken it meanwhile.
    if (await ifExists(rename(ready, folder).then(() => true))) return folder;
  }
  return undefined;
}

/** Nothing if its last user left what cannot be put right, such as a container's files. It is then out of the way again. */
async function plantFromUsed(folder: string, seeds: Seed[], dir: string): Promise<Planting | undefined> {
  const roots = seeds.flatMap((seed) => seed.roots);
  const install = await readNote(join(folder, 'install.json'), installSchema);
  // What is there already, as after an attempt that was cut short, is not what this stamp was taken of.
  for (const root of roots) if (await isReachable(dir, root)) await remove(join(dir, root));
  try {
    await moveRoots(roots, join(folder, 'files'), dir);
    const planting = await plantSeeds(seeds, dir, install);
    await remove(folder);
    return planting;
  } catch {
    // A fault that is not this install's also stops the fresh copy, and closing the night reports what it cannot remove.
    await mkdir(join(folder, 'spoilt'), { recursive: true });
    await moveRoots(roots, dir, join(folder, 'spoilt'));
    return undefined;
  }
}

/** Follows no link, and replaces nothing. Gives how many it moved. */
async function moveRoots(roots: string[], from: string, to: string): Promise<number> {
  let moved = 0;
  for (const root of roots) {
    try {
      if (!(await isReachable(from, root)) || !(await makeParents(to, root)) || (await ifPresent(join(to, root))))
        continue;
      await rename(join(from, root), join(to, root));
      moved++;
    } catch (error) {
      if (!UNMOVABLE.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
  }
  return moved;
}

const newFolder = (profile: Profile, prefix: string): string => join(copiesDir(profile), prefix + randomUUID());

const readyFolders = async (profile: Profile): Promise<string[]> =>
  (await namesIn(copiesDir(profile))).flatMap((name) => (name.startsWith(READY) ? join(copiesDir(profile), name) : []));

const noteOf = (profile: Profile, dir: string): string => join(nightDir(profile), 'installs', `${digest(dir)}.json`);
