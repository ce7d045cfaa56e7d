import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { ifPresent } from '../home/inside.js';
import { readNote, writeNote } from '../home/note.js';
import { repoDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { JobSpec } from '../jobs/spec.js';
import { mirror, remove } from '../project/mirror.js';
import type { Bench } from './pool.js';

/** Go builds outside the checkout, and a check's own cache starts empty. Only baselines write to this one. */
export const baseGoCache = (profile: Profile): string => join(repoDir(profile), 'gate', 'go-build');

export async function goCacheFor({ dir, goCache }: Bench): Promise<Pick<JobSpec, 'env' | 'access'>> {
  if (!(await ifPresent(join(dir, 'go.mod')))) return {};
  await mkdir(goCache, { recursive: true });
  return { env: { GOCACHE: goCache }, access: { write: [goCache] } };
}

export async function resetGoCache(profile: Profile, { goCache }: Bench): Promise<void> {
  if (!(await ifPresent(baseGoCache(profile)))) return remove(goCache);
  const stamp = `${goCache}.json`;
  await mirror(baseGoCache(profile), goCache, await readNote(stamp, z.number()));
  await writeNote(stamp, Date.now() + 1);
}
