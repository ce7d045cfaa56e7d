import { Context } from '@temporalio/activity';
import { type Client, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { Refusal } from '../domain/refusal.js';
import type { TaskOutcome } from '../domain/task.js';

export async function awaitTask(client: Client, workflowId: string): Promise<TaskOutcome> {
  const { cancellationSignal } = Context.current();
  try {
    return await client.withAbortSignal(cancellationSignal, () => client.workflow.getHandle(workflowId).result());
  } catch (error) {
    throw error instanceof WorkflowFailedError ? new Refusal(error.message) : error;
  }
}

/** One that has ended already is left as it is. */
export async function terminate(client: Client, workflowId: string, reason: string): Promise<void> {
  try {
    await client.workflow.getHandle(workflowId).terminate(reason);
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
}

/** A worker that was cut off may still hold a step of a task that has since gone to another. */
export async function assertStillOurs(client: Client): Promise<void> {
  const { workflowId = '', runId } = Context.current().info.workflowExecution ?? {};
  const { status } = await client.workflow.getHandle(workflowId, runId).describe();
  if (status.name !== 'RUNNING') throw new Refusal('The task is no longer ours.');
}

/** Workflow ids are reused from night to night, so each run's memo names its night. */
export async function runsFor(client: Client, workflowId: string, nightId?: string, run?: number): Promise<boolean> {
  try {
    const { status, memo } = await client.workflow.getHandle(workflowId).describe();
    const fits = (key: string, value: unknown): boolean => value === undefined || memo?.[key] === value;
    return status.name === 'RUNNING' && fits('nightId', nightId) && fits('run', run);
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}

/** False if the workflow has ended. */
export async function signalIfRunning(
  client: Client,
  workflowId: string,
  name: string,
  ...args: unknown[]
): Promise<boolean> {
  try {
    await client.workflow.getHandle(workflowId).signal(name, ...args);
    return true;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}
