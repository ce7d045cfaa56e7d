import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { flagsOf, isKeptLocal } from '../domain/night-flags.js';
import type { NightRecord, TaskRecord } from '../domain/record.js';
import { originBranches } from '../git/branches.js';
import { resolveCommit } from '../git/run.js';
import type { NightRequest } from '../home/open.js';
import type { Profile } from '../home/profile.js';

/** The task that a request is about, and the record that holds it. */
export interface Subject {
  record: NightRecord;
  task?: TaskRecord;
}

const ORIGIN_MS = 20_000;

/** The flags that `latest` is reopened with. A task file or a branch that is gone is left out, since no follow-up could name another. */
export async function flagsToReopen(
  profile: Profile,
  latest: NightRecord,
  { record, task }: Subject,
): Promise<Pick<NightRequest, 'choices' | 'overrides'>> {
  const { tasks = [], base, force, noPush, parallel, adversarial } = flagsOf(latest);
  const choices = {
    tasks: tasks.map((path) => resolve(profile.repo, path)).filter(existsSync),
    base: base && (await isStillThere(profile, base, latest.setup.base.local)) ? base : undefined,
    force,
    // Each task is held to its own night's flag when it would be pushed.
    push: !noPush || !isKeptLocal(record, task),
  };
  return { choices, overrides: { parallel, adversarial } };
}

/** A branch that has merged and was deleted on origin often lingers here. */
async function isStillThere(profile: Profile, branch: string, wasLocal = false): Promise<boolean> {
  const origin = wasLocal ? undefined : await originBranches(profile, ORIGIN_MS);
  if (origin && 'commits' in origin) return origin.commits.has(branch);
  const refs = [`refs/remotes/origin/${branch}`, `refs/heads/${branch}`];
  return (await Promise.all(refs.map((ref) => resolveCommit(profile, ref)))).some(Boolean);
}
