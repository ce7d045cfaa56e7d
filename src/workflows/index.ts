import { SearchAttributeType } from '@temporalio/common';
import { proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';

export { night } from './night/night.js';
export { task } from './task/task.js';

const { startScheduled } = proxyActivities<Activities>({
  startToCloseTimeout: '1h',
  heartbeatTimeout: '20s',
  summary: 'Preflight and start',
});

/** What a Temporal Schedule runs. The night is a workflow of its own, since its fixed id is the lease. */
export async function scheduledStart(): Promise<string> {
  const { typedSearchAttributes: attributes, startTime, taskQueue } = workflowInfo();
  const due = attributes.get({ name: 'TemporalScheduledStartTime', type: SearchAttributeType.DATETIME });
  // Not from an input, which a new key could not read.
  const schedule = attributes.get({ name: 'TemporalScheduledById', type: SearchAttributeType.KEYWORD }) ?? '';
  return startScheduled(schedule.slice(`${taskQueue}-`.length), (due ?? startTime).getTime());
}
