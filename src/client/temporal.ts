import type { Client } from '@temporalio/client';
import type { Env } from '../home/paths.js';
import type { Progress } from '../home/tools.js';
import { connectClient, ensureService, type Service } from '../service/ensure.js';

export interface Temporal {
  service: Service;
  client: Client;
}

/** Starts or revives the service. The caller closes the client's connection. */
export async function openTemporal(env: Env, progress?: Progress): Promise<Temporal> {
  const service = await ensureService(env, progress);
  return { service, client: await connectClient(service, env) };
}

export async function isRunning({ client }: Temporal, workflowId: string): Promise<boolean> {
  try {
    return (await client.workflow.getHandle(workflowId).describe()).status.name === 'RUNNING';
  } catch (error) {
    if (error instanceof Error && error.name === 'WorkflowNotFoundError') return false;
    throw error;
  }
}
