import { ApplicationFailure, type Client } from '@temporalio/client';

const STARTED = 2;

/** Activities that a dead worker held would wait out their heartbeat. Failing them makes Temporal retry them now. */
export async function reattach(client: Client, queue: string, self: string): Promise<void> {
  const failure = ApplicationFailure.create({ message: 'The worker was restarted.', nextRetryDelay: 1 });
  const releases: Promise<unknown>[] = [];
  const release = async (workflowId: string, runId: string): Promise<void> => {
    const { raw } = await client.workflow.getHandle(workflowId, runId).describe();
    const orphans = (raw.pendingActivities ?? []).filter(
      ({ state, lastWorkerIdentity }) => state === STARTED && lastWorkerIdentity !== self,
    );
    await Promise.allSettled(
      orphans.map(({ activityId }) =>
        client.activity.fail({ workflowId, runId, activityId: activityId ?? '' }, failure),
      ),
    );
  };
  for await (const { workflowId, runId } of client.workflow.list({
    query: `TaskQueue = '${queue}' AND ExecutionStatus = 'Running'`,
  })) {
    releases.push(release(workflowId, runId).catch(() => {}));
  }
  await Promise.all(releases);
}
