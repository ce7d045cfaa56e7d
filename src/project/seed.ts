import { randomUUID } from 'node:crypto';
import { mkdir, rename, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type CleanStamp, cleanBy, cleanStampSchema, takeCleanStamp } from '../home/clean-stamp.js';
import { ifPresent, makeParents, namesIn } from '../home/files.js';
import { mirror } from '../home/mirror.js';
import { readNote, writeNote } from '../home/note.js';
import { repoDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { isWithin } from '../jobs/launch.js';
import { traceSchema } from './inputs.js';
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
export type Seed = z.infer<typeof seedSchema> & { key: string /** The folder of its files. */; files: string };

/** A folder of seeds, and how many of the last used stay in it. */
export interface Shelf {
  dir: string;
  kept: number;
}

const baseShelf = (profile: Profile): Shelf => ({ dir: join(repoDir(profile), 'seeds'), kept: 6 });

export async function findSeed(profile: Profile, key: string, shelf = baseShelf(profile)): Promise<Seed | undefined> {
  const folder = join(shelf.dir, key);
  const seed = await readNote(join(folder, 'seed.json'), seedSchema);
  if (seed) await utimes(folder, new Date(), new Date());
  return seed && { ...seed, key, files: join(folder, 'files') };
}

export async function saveSeed(
  profile: Profile,
  seed: Omit<Seed, 'pinned' | 'files'>,
  shelf = baseShelf(profile),
): Promise<void> {
  const { key, origin, roots, traces } = seed;
  if (await findSeed(profile, key, shelf)) return;
  const draft = join(shelf.dir, `${key}-${randomUUID()}`);
  const files = join(draft, 'files');
  await mkdir(files, { recursive: true });
  for (const root of roots) if (await makeParents(files, root)) await mirror(join(origin, root), join(files, root));
  await writeNote(join(draft, 'seed.json'), { origin, roots, traces, pinned: await findPinned(files, origin) });
  if (await findSeed(profile, key, shelf)) return remove(draft);
  await remove(join(shelf.dir, key));
  await rename(draft, join(shelf.dir, key));
  for (const { folder } of (await lastUsedFirst(shelf)).slice(shelf.kept)) await remove(folder);
}

/** Makes the seed's paths in `dir` what they were in its origin. What has not changed since `stamp` stays. */
export async function plantSeed(seed: Seed, dir: string, stamp?: CleanStamp): Promise<void> {
  const { files } = seed;
  const planted: string[] = [];
  for (const root of seed.roots) {
    if (!(await makeParents(dir, root))) continue;
    await mirror(join(files, root), join(dir, root), stamp && cleanBy(stamp, dir));
    planted.push(root);
  }
  for (const path of seed.pinned)
    if (planted.some((root) => isWithin(path, root)))
      await relocate(join(files, path), join(dir, path), seed.origin, dir);
}

/** Which seeds a checkout was given, and its stamp from then. */
export const plantingSchema = z.object({ keys: z.array(z.string()), stamp: cleanStampSchema });
export type Planting = z.infer<typeof plantingSchema>;

/** Plants each in order. What an `earlier` planting of the same seed left unchanged stays. */
export async function plantSeeds(seeds: Seed[], dir: string, earlier?: Planting): Promise<Planting> {
  for (const seed of seeds) await plantSeed(seed, dir, earlier?.keys.includes(seed.key) ? earlier.stamp : undefined);
  const roots = seeds.flatMap((seed) => seed.roots);
  return { keys: seeds.map(({ key }) => key), stamp: await takeCleanStamp(dir, roots) };
}

export async function dropSeedsUnusedSince(profile: Profile, time: number): Promise<void> {
  for (const { folder, used } of await lastUsedFirst(baseShelf(profile))) if (used < time) await remove(folder);
}

async function lastUsedFirst({ dir }: Shelf): Promise<{ folder: string; used: number }[]> {
  const folders = (await namesIn(dir)).map((key) => join(dir, key));
  // Another task's draft may have been renamed meanwhile.
  const found = await Promise.all(folders.map((folder) => ifPresent(folder)));
  return folders
    .flatMap((folder, at) => (found[at] ? { folder, used: found[at].mtimeMs } : []))
    .sort((one, other) => other.used - one.used);
}
