import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { digest } from '../home/digest.js';
import { freeBytes } from '../home/disk.js';
import { ifPresent, makeParents, namesIn } from '../home/files.js';
import { readNote, writeNote } from '../home/note.js';
import { copiesDir, nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { isReachable } from './erase.js';
import { plantSeed, type Seed } from './seed.js';

// Copying the dependencies and removing them is most of what an agent's checkout costs. So those of a checkout that has
// served move on to the next, where every file that has changed since it was copied is replaced from its seed.

const installSchema = z.object({ keys: z.array(z.string()), roots: z.array(z.string()), cleanAt: z.number() });
type Install = z.infer<typeof installSchema>;

/** Their folders lie among the agents' copies, and go with those when the night closes. No job's id starts like this. */
const [READY, MOVING] = ['_install-', '_moving-'];

/** With less, the space is worth more than the time. */
const MIN_FREE_BYTES = 5e9;

/** A job made a folder read-only or mounted, or the two folders are on different disks. */
const UNMOVABLE = ['EACCES', 'EPERM', 'EBUSY', 'EXDEV'];

/**
 * Gives a worktree or an agent's copy the seeds' files. Only one that `isNew` takes part in the reuse: in any other, a
 * job may have left files that are older than these, and that it could later move among them.
 */
export async function plantInstall(
  profile: Profile,
  seeds: Seed[],
  dir: string,
  { isNew }: { isNew: boolean },
): Promise<void> {
  const roots = seeds.flatMap((seed) => seed.roots);
  const takesPart = isNew && roots.length > 0;
  await rm(noteOf(profile, dir), { force: true });
  const used = takesPart ? await takeUsedInstall(profile, roots, dir) : undefined;
  for (const seed of seeds) await plantSeed(seed, dir, used?.keys.includes(seed.key) ? used.cleanAt : 0);
  if (takesPart)
    await writeNote(noteOf(profile, dir), { keys: seeds.map(({ key }) => key), roots, cleanAt: Date.now() + 1 });
}

/** For a checkout that is about to be removed, and in which no job runs. */
export async function keepUsedInstall(profile: Profile, dir: string): Promise<void> {
  const install = await readNote(noteOf(profile, dir), installSchema);
  await rm(noteOf(profile, dir), { force: true });
  // A review and a challenge for each slot may start at once.
  const hasEnough = (await readyFolders(profile)).length >= 2 * profile.settings.parallel;
  if (!install || hasEnough || freeBytes(dir) < MIN_FREE_BYTES) return;
  const folder = newFolder(profile, MOVING);
  const files = join(folder, 'files');
  await mkdir(files, { recursive: true });
  if ((await moveRoots(install.roots, dir, files)) === 0) return remove(folder);
  await writeNote(join(folder, 'install.json'), install);
  await rename(folder, newFolder(profile, READY));
}

async function takeUsedInstall(profile: Profile, roots: string[], dir: string): Promise<Install | undefined> {
  for (const ready of await readyFolders(profile)) {
    const folder = newFolder(profile, MOVING);
    // Another checkout may have taken it meanwhile.
    if (!(await move(ready, folder, ['ENOENT']))) continue;
    const install = await readNote(join(folder, 'install.json'), installSchema);
    const wanted = roots.filter((root) => install?.roots.includes(root));
    await moveRoots(wanted, join(folder, 'files'), dir);
    await remove(folder);
    return install;
  }
  return undefined;
}

/** Follows no link, and replaces nothing. Gives how many it moved. */
async function moveRoots(roots: string[], from: string, to: string): Promise<number> {
  let moved = 0;
  for (const root of roots) {
    const isFree = async (): Promise<boolean> => (await makeParents(to, root)) && !(await ifPresent(join(to, root)));
    if ((await isReachable(from, root)) && (await isFree()))
      moved += Number(await move(join(from, root), join(to, root), UNMOVABLE));
  }
  return moved;
}

/** False if it fails with one of these codes. */
const move = (from: string, to: string, codes: string[]): Promise<boolean> =>
  rename(from, to).then(
    () => true,
    (error) => (codes.includes(error.code) ? false : Promise.reject(error)),
  );

const newFolder = (profile: Profile, prefix: string): string => join(copiesDir(profile), prefix + randomUUID());

const readyFolders = async (profile: Profile): Promise<string[]> =>
  (await namesIn(copiesDir(profile))).flatMap((name) => (name.startsWith(READY) ? join(copiesDir(profile), name) : []));

const noteOf = (profile: Profile, dir: string): string => join(nightDir(profile), 'installs', `${digest(dir)}.json`);
