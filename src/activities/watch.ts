import { existsSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { messageOf } from '../domain/refusal.js';
import { type Ending, taskWorkflowId } from '../domain/task.js';
import { isPresent, mainCheckoutOf } from '../home/checkouts.js';
import { openNights } from '../home/open-nights.js';
import type { NightPlace } from '../home/paths.js';
import { loadProfile, type Profile, profileFile } from '../home/profile.js';
import { moveNight } from '../home/running-nights.js';
import { closeNight } from './close.js';
import type { Night } from './night.js';
import type { Nights } from './nights.js';
import { runsFor } from './workflows.js';

const TERMINATED = { status: 'stopped', endedBy: 'a termination in Temporal' } as const;

/** Nights whose end Temporal will announce, so that there is no need to ask. */
const followed = new Set<string>();

/** Closes the nights whose workflows were terminated, and gives the others. */
export async function watchNights(nights: Nights, client: Client): Promise<Night[]> {
  const open = await Promise.all(
    (await openNights(nights.home)).map((place) =>
      watch(nights, client, place).catch((error) => console.error(messageOf(error))),
    ),
  );
  return open.flatMap((night) => night ?? []);
}

async function watch(nights: Nights, client: Client, place: NightPlace): Promise<Night | undefined> {
  // The worker died as it closed this night.
  if (!existsSync(profileFile(place))) return void (await closeNight(nights, place, TERMINATED));
  const night = await nights.get(place);
  if (!isPresent(night.profile)) await followMove(night.profile);
  const { record } = night.store;
  const { workflowId } = record.temporal;
  if (followed.has(place.nightId)) return night;
  if (await runsFor(client, workflowId, place.nightId)) {
    followed.add(place.nightId);
    const forget = (): boolean => followed.delete(place.nightId);
    client.workflow.getHandle(workflowId).result().then(forget, forget);
    return night;
  }

  const started = record.tasks
    .filter(({ status, worktree }) => worktree || status === 'todo' || status === 'running')
    .map(({ slug }) => taskWorkflowId(workflowId, slug));
  let saving = false;
  for (const id of started) {
    if (!(await runsFor(client, id, place.nightId))) continue;
    saving = true;
    await client.workflow
      .getHandle(id)
      .signal<[Ending]>('halt', { status: 'stopped', note: 'Its night was terminated.' });
  }
  if (saving) return night;
  await closeNight(nights, place, TERMINATED);
  return undefined;
}

/** A command that is run in the moved repository says where it is. A removed linked worktree leaves the main checkout. */
async function followMove(profile: Profile): Promise<void> {
  const main = { repo: mainCheckoutOf(profile) ?? profile.repo, gitDir: profile.gitDir };
  Object.assign(profile, isPresent(main) ? await moveNight(profile, main) : await loadProfile(profile));
}
