import { ifPresent } from '../home/files.js';
import { mirrorAgain } from '../home/mirror.js';
import type { Profile } from '../home/profile.js';
import { baseBuildCaches, setupCaches } from '../jobs/policy/caches.js';
import type { JobSpec } from '../jobs/spec.js';
import type { Bench } from './pool.js';

/** Gives a checkout the base's caches and nothing else. */
export async function resetCaches(profile: Profile, { buildCaches, downloads }: Bench): Promise<void> {
  await Promise.all([
    mirrorAgain(baseBuildCaches(profile), buildCaches),
    downloads && mirrorAgain(setupCaches(profile), downloads),
  ]);
}

export async function cachesOf({ buildCaches, downloads }: Bench): Promise<Pick<JobSpec, 'caches' | 'buildCaches'>> {
  return { buildCaches, caches: downloads && (await ifPresent(downloads)) ? downloads : undefined };
}
