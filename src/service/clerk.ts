import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import { runsFor, terminate } from '../activities/workflows.js';
import { loadProfile } from '../home/profile.js';
import { expectJobs } from '../jobs/spare.js';
import { loadOpening } from '../preflight/opening.js';
import { answers } from './connect.js';
import type { Call } from './desk.js';
import { startNightWorkflow } from './open-night.js';

interface Clerk {
  client: Client;
  home: string;
  queue: string;
}

/** What the worker does for a call at its desk. */
export function answerCall(clerk: Clerk, call: Call): Promise<boolean> {
  switch (call.is) {
    case 'ping':
      return answers(clerk.client);
    case 'runs':
      return runsFor(clerk.client, call.workflowId, call.nightId);
    case 'terminate':
      return terminateIfOf(clerk, call);
    case 'signal':
      return signal(clerk, call);
    case 'start':
      return start(clerk, call);
  }
}

async function terminateIfOf({ client }: Clerk, call: Extract<Call, { is: 'terminate' }>): Promise<boolean> {
  const runs = await runsFor(client, call.workflowId, call.nightId);
  if (runs) await terminate(client, call.workflowId, "The night's local files are gone.");
  return runs;
}

async function signal(
  { client }: Clerk,
  { workflowId, name, args }: Extract<Call, { is: 'signal' }>,
): Promise<boolean> {
  try {
    await client.workflow.getHandle(workflowId).signal(name, ...args);
    return true;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}

async function start(
  { client, home, queue }: Clerk,
  { night, requests }: Extract<Call, { is: 'start' }>,
): Promise<boolean> {
  // The planner and the baseline.
  expectJobs(2);
  const place = { ...night, home };
  const [profile, opening] = await Promise.all([loadProfile(place), loadOpening(place)]);
  try {
    await startNightWorkflow({ client, queue, profile, opening, requests });
    return true;
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    // A worker may have started it, and died before it could say so.
    return runsFor(client, opening.record.temporal.workflowId, night.nightId);
  }
}
