import { lutimes } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { trackedFiles } from '../git/checkout.js';
import type { Change } from '../git/diff.js';
import { ifPresent, makeParents } from '../home/inside.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { findSeed, type Seed } from './seed.js';

const groundSchema = z.object({
  commit: z.string(),
  /** The keys of the seeds, of which a later one overrides an earlier. */
  keys: z.array(z.string()),
  /** Whether they hold build outputs, which tools compare with their sources by date. */
  built: z.boolean(),
});

/** What a baseline left for other checkouts to start from. */
export type Ground = z.infer<typeof groundSchema> & { seeds: Seed[]; roots: string[] };

const groundFile = (profile: Profile, name: string): string => join(nightDir(profile), 'gate', `ground-${name}.json`);

export async function saveGround(profile: Profile, ground: z.infer<typeof groundSchema>): Promise<void> {
  for (const name of [ground.commit, 'latest']) await writeNote(groundFile(profile, name), ground);
}

/** Absent before the baseline has ended, and once its seeds were cleaned away. */
export async function loadGround(profile: Profile, commit = 'latest'): Promise<Ground | undefined> {
  const ground = await readNote(groundFile(profile, commit), groundSchema);
  if (!ground) return undefined;
  const seeds: Seed[] = [];
  for (const key of ground.keys.toReversed()) {
    const seed = await findSeed(profile, key);
    if (!seed) return undefined;
    const overridden = (root: string) => seeds.some(({ roots }) => roots.some((later) => isWithin(root, later)));
    seeds.unshift({ ...seed, roots: seed.roots.filter((root) => !overridden(root)) });
  }
  return { ...ground, seeds, roots: seeds.flatMap(({ roots }) => roots) };
}

const LONG_AGO = new Date('2020-01-01T00:00:00Z');

/** Dates the files that the ground was built from before its outputs, and the changed ones after. True if any was aged. */
export async function dateSources(profile: Profile, dir: string, changes: Change[]): Promise<boolean> {
  const changed = new Set(changes.map(({ path }) => path));
  let aged = false;
  const date = async (path: string) => {
    const found = await ifPresent(join(dir, path));
    if (!found || (!changed.has(path) && found.mtime <= LONG_AGO) || !(await makeParents(dir, path))) return;
    const time = changed.has(path) ? new Date() : LONG_AGO;
    aged ||= time === LONG_AGO;
    await lutimes(join(dir, path), time, time);
  };
  await Promise.all((await trackedFiles(profile, dir)).map(date));
  return aged;
}
