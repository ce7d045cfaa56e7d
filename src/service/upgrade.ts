import type { Client } from '@temporalio/client';
import type { Nights } from '../activities/nights.js';
import { terminate } from '../activities/workflows.js';
import { messageOf } from '../domain/refusal.js';
import { taskWorkflowId, WORKFLOW_VERSION } from '../domain/task.js';
import { openNights } from '../home/open-nights.js';
import type { NightPlace } from '../home/paths.js';
import { startNightWorkflow } from './open-night.js';

/** Before the worker polls: a night of another workflow version is closed, and goes on from its record. */
export async function upgradeNights(nights: Nights, client: Client, queue: string): Promise<void> {
  for (const place of await openNights(nights.home))
    await upgrade(nights, client, queue, place).catch((error) => console.error(messageOf(error)));
}

async function upgrade(nights: Nights, client: Client, queue: string, place: NightPlace): Promise<void> {
  const { profile, opening, store } = await nights.get(place);
  const { workflowId } = store.record.temporal;
  const { status, memo, runId } = await client.workflow.getHandle(workflowId).describe();
  if (status.name !== 'RUNNING' || memo?.nightId !== place.nightId || memo.version === WORKFLOW_VERSION) return;

  // The tasks go first, so that a crash here leaves the old night for the next try. Their jobs run on.
  for (const { slug } of store.record.tasks)
    await terminate(client, taskWorkflowId(workflowId, slug), 'Nightshift was upgraded.');
  await store.add(`upgrade:${runId}`, {
    type: 'note',
    text: 'Nightshift was upgraded; the night goes on from its record',
  });
  await startNightWorkflow({ client, queue, profile, opening, replace: true });
}
