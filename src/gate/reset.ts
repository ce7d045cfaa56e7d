import { checkOut, refreshIndex } from '../git/checkout.js';
import type { Change } from '../git/diff.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { copyInto } from '../project/copy.js';
import { eraseOutputs } from '../project/erase.js';
import { dateSources, type Ground, outdatedBuilds } from '../project/ground.js';
import { remove } from '../project/mirror.js';
import { replant } from './replant.js';

/**
 * Leaves in `dir` the commit, the ground's seeds and the `copy` files, and nothing else.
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
    await replant(profile, ground, dir);
    // What the commit tracks wins over what the base generated.
    const overlaps = changes.some(({ after }) => after && roots.some((root) => isWithin(after.path, root)));
    if (overlaps) await checkOut(profile, dir, commit, roots);
    await eraseOutputs(profile, dir, await outdatedBuilds(ground, dir, changes));
    if (ground.built && (await dateSources(profile, dir, changes))) await refreshIndex(profile, dir);
  }
  await copyInto(profile, dir);
}
