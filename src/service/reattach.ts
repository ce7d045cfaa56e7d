import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, type Client } from '@temporalio/client';

const STARTED = 2;
// The list of workflows lags a little behind their starts, and more so after the server's own death.
const PAUSES_MS = [0, 1000, 2000];

/** Activities that a dead worker held would wait out their heartbeat. Failing them makes Temporal retry them now. */
export async function reattach(client: Client, queue: string, self: string): Promise<void> {
  const seen = new Set<string>();
  for (const pause of PAUSES_MS) {
    await sleep(pause);
    const releases: Promise<unknown>[] = [];
    const query = `TaskQueue = '${queue}' AND ExecutionStatus = 'Running'`;
    for await (const { workflowId, runId } of client.workflow.list({ query })) {
      if (seen.has(runId)) continue;
      seen.add(runId);
      releases.push(releaseOrphans(client, { workflowId, runId }, queue, self).catch(() => seen.delete(runId)));
    }
    await Promise.all(releases);
  }
}

/** A worker's identity starts with its queue, so only the activities of our own predecessors are failed. */
export async function releaseOrphans(
  client: Client,
  execution: { workflowId: string; runId?: string },
  queue: string,
  self: string,
): Promise<void> {
  const { namespace } = client.options;
  const { pendingActivities } = await client.workflowService.describeWorkflowExecution({ namespace, execution });
  const orphans = pendingActivities.filter(
    ({ state, lastWorkerIdentity: worker }) => state === STARTED && worker?.startsWith(`${queue}-`) && worker !== self,
  );
  const failure = ApplicationFailure.create({ message: 'The worker was restarted.', nextRetryDelay: 1 });
  await Promise.allSettled([
    // Otherwise the workflow's next turn is first offered to the dead worker.
    client.workflowService.resetStickyTaskQueue({ namespace, execution }),
    ...orphans.map(({ activityId }) => client.activity.fail({ ...execution, activityId: activityId ?? '' }, failure)),
  ]);
}
