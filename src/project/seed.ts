import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { makeParents } from '../home/files.js';
import { readNote, writeNote } from '../home/note.js';
import { repoDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { isWithin } from '../jobs/launch.js';
import { traceSchema } from './inputs.js';
import { mirror } from './mirror.js';
import { findPinned, relocate } from './relocate.js';

const seedSchema = z.object({
  /** The checkout in which it was made. */
  origin: z.string(),
  /** Its untracked files and folders. */
  roots: z.array(z.string()),
  /** The files and links that spell out `origin`. */
  pinned: z.array(z.string()),
  /** Of each command, if setup made it. */
  traces: z.array(traceSchema).optional(),
});

/** What the base's own commands left in a checkout, kept where no job can write. */
export type Seed = z.infer<typeof seedSchema> & { key: string };

const KEPT = 6;
const seedDir = (profile: Profile, key = ''): string => join(repoDir(profile), 'seeds', key);

export async function findSeed(profile: Profile, key: string): Promise<Seed | undefined> {
  const seed = await readNote(join(seedDir(profile, key), 'seed.json'), seedSchema);
  if (seed) await utimes(seedDir(profile, key), new Date(), new Date());
  return seed && { ...seed, key };
}

export async function saveSeed(profile: Profile, seed: Omit<Seed, 'pinned'>): Promise<void> {
  const { key, origin, roots, traces } = seed;
  if (await findSeed(profile, key)) return;
  const draft = seedDir(profile, `${key}-${randomUUID()}`);
  const files = join(draft, 'files');
  await mkdir(files, { recursive: true });
  for (const root of roots) if (await makeParents(files, root)) await mirror(join(origin, root), join(files, root));
  await writeNote(join(draft, 'seed.json'), { origin, roots, traces, pinned: await findPinned(files, origin) });
  if (await findSeed(profile, key)) return remove(draft);
  await remove(seedDir(profile, key));
  await rename(draft, seedDir(profile, key));
  await dropOldSeeds(profile);
}

/** Makes the seed's paths in `dir` what they were in its origin. See `mirror` for `cleanAt`. */
export async function plantSeed(profile: Profile, seed: Seed, dir: string, cleanAt = 0): Promise<void> {
  const files = join(seedDir(profile, seed.key), 'files');
  const planted: string[] = [];
  for (const root of seed.roots) {
    if (!(await makeParents(dir, root))) continue;
    await mirror(join(files, root), join(dir, root), cleanAt);
    planted.push(root);
  }
  for (const path of seed.pinned)
    if (planted.some((root) => isWithin(path, root)))
      await relocate(join(files, path), join(dir, path), seed.origin, dir);
}

async function dropOldSeeds(profile: Profile): Promise<void> {
  const folders = (await readdir(seedDir(profile))).map((key) => seedDir(profile, key));
  const dated = await Promise.all(folders.map(async (folder) => ({ folder, used: (await stat(folder)).mtimeMs })));
  for (const { folder } of dated.sort((one, other) => other.used - one.used).slice(KEPT)) await remove(folder);
}
