import { join } from 'node:path';
import { z } from 'zod';
import { checkOut, refreshIndex } from '../git/checkout.js';
import type { Change } from '../git/diff.js';
import { readNote, writeNote } from '../home/note.js';
import type { Profile } from '../home/profile.js';
import { copyInto } from '../project/copy.js';
import { dateSources, type Ground } from '../project/ground.js';
import { remove } from '../project/mirror.js';
import { isWithin, plantSeed } from '../project/seed.js';

/**
 * Leaves in `dir` the commit, what the base's commands made and the `copy` files, and nothing else.
 * `changes` lead from the ground's commit to this one.
 */
export async function resetCheckout(
  profile: Profile,
  dir: string,
  commit: string,
  { ground, changes }: { ground?: Ground; changes: Change[] },
): Promise<void> {
  const roots = ground?.roots ?? [];
  await checkOut(profile, dir, commit, roots).catch(async () => {
    // An earlier run may have left what git cannot remove, such as a read-only folder.
    await remove(dir);
    await checkOut(profile, dir, commit);
  });
  if (ground && roots.length > 0) {
    const stampFile = join(dir, '..', 'planted.json');
    const stamps = (await readNote(stampFile, z.record(z.string(), z.number()))) ?? {};
    await writeNote(stampFile, Object.fromEntries(ground.keys.map((key) => [key, stamps[key] ?? 0])));
    for (const seed of ground.seeds) await plantSeed(profile, seed, dir, stamps[seed.key]);
    await writeNote(stampFile, Object.fromEntries(ground.keys.map((key) => [key, Date.now() + 1])));
    // What the commit tracks wins over what the base generated.
    const overlaps = changes.some(({ after }) => after && roots.some((root) => isWithin(after.path, root)));
    if (overlaps) await checkOut(profile, dir, commit, roots);
    if (ground.built && (await dateSources(profile, dir, changes))) await refreshIndex(profile, dir);
  }
  await copyInto(profile, dir);
}
