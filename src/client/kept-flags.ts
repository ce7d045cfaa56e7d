import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isKeptLocal } from '../domain/kept-local.js';
import type { NightRecord, TaskRecord } from '../domain/record.js';
import type { Choices } from '../domain/settings.js';
import { resolveCommit } from '../git/run.js';
import type { Profile } from '../home/profile.js';

/**
 * The flags with which a night is reopened for a request about `task`, which `record` holds. A task file or a branch that
 * is gone is left out, since no follow-up could name another.
 */
export async function flagsToReopen(
  profile: Profile,
  latest: NightRecord,
  { record, task }: { record: NightRecord; task?: TaskRecord },
): Promise<Partial<Choices>> {
  const { tasks = [], base, force, noPush } = latest.setup.flags ?? {};
  const refs = base ? [`refs/remotes/origin/${base}`, `refs/heads/${base}`] : [];
  const commits = await Promise.all(refs.map((ref) => resolveCommit(profile, ref)));
  return {
    tasks: tasks.map((path) => resolve(profile.repo, path)).filter(existsSync),
    base: commits.some(Boolean) ? base : undefined,
    force,
    // Each task is held to its own night's flag when it would be pushed.
    push: !noPush || !isKeptLocal(record, task),
  };
}
