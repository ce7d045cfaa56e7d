import { proxyActivities, workflowInfo } from '@temporalio/workflow';

const { startScheduled } = proxyActivities<{ startScheduled(id: string, dueAt: number): Promise<string> }>({
  startToCloseTimeout: '1h',
  heartbeatTimeout: '20s',
  summary: 'Preflight and start',
});

/** What a Temporal Schedule runs. The night is a workflow of its own, since its fixed id is the lease. */
export async function scheduledStart(scheduleId: string): Promise<string> {
  const { searchAttributes, startTime } = workflowInfo();
  const due = searchAttributes.TemporalScheduledStartTime?.[0] ?? startTime;
  return startScheduled(scheduleId, new Date(due as Date).getTime());
}
