import { existsSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { closeNight } from '../activities/close.js';
import { messageOf } from '../domain/refusal.js';
import { RESET_REFUSED } from '../domain/reset.js';
import { taskWorkflowId } from '../domain/task.js';
import { isPresent, mainCheckoutOf } from '../home/checkouts.js';
import { openNights } from '../home/open-nights.js';
import type { NightPlace } from '../home/paths.js';
import { loadProfile, type Profile, profileFile } from '../home/profile.js';
import { moveNight } from '../home/running-nights.js';
import type { Night } from '../night/night.js';
import type { Nights } from '../night/nights.js';
import { endOf, runsFor, sendMessage, unlessEnded } from '../night/temporal.js';

const TERMINATED = { status: 'stopped', endedBy: 'a termination in Temporal' } as const;

export const GO_ON = 'Its work is kept. To go on with it, run: `nightshift start`';

/** Nights whose end Temporal will announce, so that there is no need to ask. */
const followed = new Set<string>();

/** Closes the nights whose workflows ended without doing so, and gives the others. */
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
    const ending = { status: 'stopped', note: 'Its night was terminated.' } as const;
    await sendMessage(client, id, { nightId: place.nightId, message: { type: 'halt', ending } });
  }
  if (saving) return night;
  await closeNight(nights, place, { status: 'stopped', endedBy: await explainEnd(night, client) });
  return undefined;
}

/** Gives what ended the night's workflow, and puts it under Needs you unless the user asked for that. */
async function explainEnd({ store }: Night, client: Client): Promise<string> {
  const { workflowId } = store.record.temporal;
  // The id may be another night's by now, or unknown to a new database.
  const end = (await runsFor(client, workflowId)) ? undefined : await unlessEnded(endOf(client, workflowId));
  if (!end || 'result' in end || end.kind === 'terminated') return TERMINATED.endedBy;
  const [endedBy, why] =
    end.kind === 'fault' ? ['a fault in Nightshift', end.message] : ['a Reset in Temporal', RESET_REFUSED];
  await store.add('ended', { type: 'needsYou', text: `The night was ended by ${endedBy}: ${why} ${GO_ON}` });
  return endedBy;
}

/** A command that is run in the moved repository says where it is. A removed linked worktree leaves the main checkout. */
async function followMove(profile: Profile): Promise<void> {
  const main = { repo: mainCheckoutOf(profile) ?? profile.repo, gitDir: profile.gitDir };
  Object.assign(profile, isPresent(main) ? await moveNight(profile, main) : await loadProfile(profile));
}
