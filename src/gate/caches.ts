import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ifPresent } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { baseGoCache, setupCaches } from '../jobs/policy/caches.js';
import type { JobSpec } from '../jobs/spec.js';
import { mirrorAgain } from '../project/mirror.js';
import type { Bench } from './pool.js';

/** Gives a checkout the base's caches and nothing else. */
export async function resetCaches(profile: Profile, { goCache, downloads }: Bench): Promise<void> {
  await Promise.all([
    mirrorAgain(baseGoCache(profile), goCache),
    downloads && mirrorAgain(setupCaches(profile), downloads),
  ]);
}

export async function cachesOf(bench: Bench): Promise<Pick<JobSpec, 'env' | 'access' | 'caches'>> {
  const { dir, goCache, downloads } = bench;
  const caches = downloads && (await ifPresent(downloads)) ? downloads : undefined;
  if (!(await ifPresent(join(dir, 'go.mod')))) return { caches };
  await mkdir(goCache, { recursive: true });
  return { caches, env: { GOCACHE: goCache }, access: { write: [goCache] } };
}
