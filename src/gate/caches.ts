import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ifPresent } from '../home/inside.js';
import type { Profile } from '../home/profile.js';
import { baseGoCache, setupCaches } from '../jobs/policy/caches.js';
import type { JobSpec } from '../jobs/spec.js';
import { mirrorAgain, remove } from '../project/mirror.js';
import type { Bench } from './pool.js';

/** Gives a checkout the base's caches and nothing else. One that `installs` gets setup's downloads too, to add to. */
export async function resetCaches(profile: Profile, bench: Bench, installs: boolean): Promise<void> {
  await Promise.all([
    mirrorAgain(baseGoCache(profile), bench.goCache),
    installs ? mirrorAgain(setupCaches(profile), downloadsOf(bench)) : remove(downloadsOf(bench)),
  ]);
}

export async function cachesOf(bench: Bench): Promise<Pick<JobSpec, 'env' | 'access' | 'caches'>> {
  const { dir, goCache } = bench;
  const caches = (await ifPresent(downloadsOf(bench))) && downloadsOf(bench);
  if (!(await ifPresent(join(dir, 'go.mod')))) return { caches };
  await mkdir(goCache, { recursive: true });
  return { caches, env: { GOCACHE: goCache }, access: { write: [goCache] } };
}

const downloadsOf = ({ dir }: Bench): string => `${dir}.downloads`;
