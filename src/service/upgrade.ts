import { closeNight } from '../activities/close.js';
import { isKeyless } from '../domain/keyless.js';
import { messageOf } from '../domain/refusal.js';
import { taskWorkflowId, WORKFLOW_VERSION } from '../domain/task.js';
import { openNights } from '../home/open-nights.js';
import type { Night } from '../night/night.js';
import type { Nights } from '../night/nights.js';
import { terminate, unlessEnded } from '../night/temporal.js';
import type { Temporal } from './connect.js';
import { startNightWorkflow } from './open-night.js';
import { GO_ON } from './watch-nights.js';

/** Before the worker polls: a night of another workflow version or key is ended, and goes on from its record. */
export async function upgradeNights(nights: Nights, temporal: Temporal): Promise<void> {
  const { client, service } = temporal;
  for (const place of await openNights(nights.home)) {
    // With no record to say it in, its workflow fails as the worker meets it, which frees the lease.
    const night = await nights.get(place).catch((error) => console.error(messageOf(error)));
    if (!night) continue;
    const { workflowId } = night.store.record.temporal;
    const run = await unlessEnded(client.workflow.getHandle(workflowId).describe());
    if (run?.status.name !== 'RUNNING') continue;
    const { nightId, version } = run.memo ?? {};
    const isOurs = isKeyless(nightId) ? run.taskQueue === service.queue : nightId === place.nightId;
    if (!isOurs || version === WORKFLOW_VERSION) continue;
    try {
      await upgrade(night, temporal, run.runId);
    } catch (error) {
      // If the server is what failed, so does this, and the next worker tries the upgrade again.
      await terminate(client, workflowId, 'Nightshift was upgraded, and the night could not go on.');
      const text = `The night could not go on after Nightshift was upgraded: ${messageOf(error)} ${GO_ON}`;
      await night.store.add(`upgrade:${run.runId}:failed`, { type: 'needsYou', text });
      await closeNight(nights, place, { status: 'stopped', endedBy: 'a failed upgrade' });
    }
  }
}

async function upgrade({ profile, opening, store }: Night, temporal: Temporal, runId: string): Promise<void> {
  const { tasks, temporal: address } = store.record;
  // The tasks go first, so that a crash here leaves the old night for the next try. Their jobs run on.
  for (const { slug } of tasks)
    await terminate(temporal.client, taskWorkflowId(address.workflowId, slug), 'Nightshift was upgraded.');
  await startNightWorkflow(temporal, profile, opening, runId);
  await store.add(`upgrade:${runId}`, {
    type: 'note',
    text: 'Nightshift was upgraded; the night goes on from its record',
  });
}
