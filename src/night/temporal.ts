import { Context, type Info } from '@temporalio/activity';
import { type Client, TerminatedFailure, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { messageOf, Refusal } from '../domain/refusal.js';
import { RESET_REFUSED } from '../domain/reset.js';
import type { TaskOutcome } from '../domain/task.js';
import { bounded } from '../home/current-step.js';
import { type Envelope, internalSignal } from '../workflows/messages.js';

/** Why a workflow ended without a result. */
export type Failure = { kind: 'terminated' | 'reset' } | { kind: 'fault'; message: string };

/** Waits for the end of the latest run of a workflow. */
export async function endOf<T>(client: Client, workflowId: string): Promise<{ result: T } | Failure> {
  const latestRun = async (): Promise<string> => (await client.workflow.getHandle(workflowId).describe()).runId;
  const runId = await latestRun();
  try {
    return { result: await client.workflow.getHandle(workflowId, runId).result() };
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    const { cause = error } = error;
    // A Reset terminates one run and makes another.
    if (cause instanceof TerminatedFailure && (await latestRun()) !== runId) return endOf(client, workflowId);
    if (cause instanceof TerminatedFailure) return { kind: cause.message === RESET_REFUSED ? 'reset' : 'terminated' };
    return { kind: 'fault', message: messageOf(cause.cause ?? cause) };
  }
}

/** A task's outcome, or why it has none. `ours` says that the user did not ask for that end. */
export async function awaitTask(
  client: Client,
  workflowId: string,
): Promise<{ outcome: TaskOutcome } | { failure: string; ours: boolean }> {
  const end = await bounded(endOf<TaskOutcome>(client, workflowId), Infinity);
  if ('result' in end) return { outcome: end.result };
  if (end.kind === 'fault')
    return { failure: `Its workflow failed, by a fault in Nightshift: ${end.message}`, ours: true };
  if (end.kind === 'reset') return { failure: `Its workflow was reset. ${RESET_REFUSED}`, ours: true };
  return { failure: 'Its workflow was terminated.', ours: false };
}

/** One that has ended already is left as it is. */
export async function terminate(client: Client, workflowId: string, reason: string, runId?: string): Promise<void> {
  await unlessEnded(client.workflow.getHandle(workflowId, runId).terminate(reason));
}

export async function isOwnRunOpen(client: Client, { workflowExecution }: Info): Promise<boolean> {
  const { workflowId = '', runId } = workflowExecution ?? {};
  return (await client.workflow.getHandle(workflowId, runId).describe()).status.name === 'RUNNING';
}

/** A worker that was cut off may still hold a step of a task that has since gone to another. */
export async function assertStillOurs(client: Client): Promise<void> {
  if (!(await isOwnRunOpen(client, Context.current().info))) throw new Refusal('The task is no longer ours.');
}

/** Workflow ids are reused from night to night, so each run's memo names its night. */
export async function runsFor(client: Client, workflowId: string, nightId?: string, run?: number): Promise<boolean> {
  const { status, memo } = (await unlessEnded(client.workflow.getHandle(workflowId).describe())) ?? {};
  const fits = (key: string, value: unknown): boolean => value === undefined || memo?.[key] === value;
  return status?.name === 'RUNNING' && fits('nightId', nightId) && fits('run', run);
}

/** False if the workflow has ended. */
export async function signalIfRunning(
  client: Client,
  workflowId: string,
  name: string,
  ...args: unknown[]
): Promise<boolean> {
  const sending = client.workflow.getHandle(workflowId).signal(name, ...args);
  return (await unlessEnded(sending.then(() => true))) ?? false;
}

export const sendMessage = (client: Client, workflowId: string, envelope: Envelope): Promise<boolean> =>
  signalIfRunning(client, workflowId, internalSignal.name, envelope);

export async function unlessEnded<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
