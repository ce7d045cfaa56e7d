import { join } from 'node:path';
import { repoDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { remove, removeEach } from '../home/remove.js';
import { agentCaches } from '../jobs/policy/caches.js';
import { loadInstallSnapshot } from '../project/install-snapshot.js';
import { dropSeedsUnusedSince } from '../project/seed.js';
import { buildsDir } from './builds.js';

/** Once a night's jobs have ended: leaves setup's downloads, and the one copy that the next night starts from. */
export async function removeCopies(profile: Profile, started: number): Promise<void> {
  await removeEach(join(repoDir(profile), 'gate'));
  for (const folder of [agentCaches(profile), buildsDir(profile)]) await remove(folder);
  // Loading marks its seeds as used. A night that ran no baseline cannot tell which ones the next will want.
  if (await loadInstallSnapshot(profile)) await dropSeedsUnusedSince(profile, started);
}
