import type { Client } from '@temporalio/client';
import type { Env } from '../home/paths.js';
import type { Progress } from '../home/tools.js';
import { connectClient } from '../service/connect.js';
import { ensureService } from '../service/ensure.js';
import type { Service } from '../service/files.js';

export interface Temporal {
  service: Service;
  client: Client;
}

/** Starts or revives the service. The caller closes the client's connection. */
export async function openTemporal(env: Env, progress?: Progress): Promise<Temporal> {
  const service = await ensureService(env, progress);
  return { service, client: await connectClient(service, env) };
}

export async function withTemporal<T>(
  env: Env,
  use: (temporal: Temporal) => Promise<T>,
  progress?: Progress,
): Promise<T> {
  const temporal = await openTemporal(env, progress);
  try {
    return await use(temporal);
  } finally {
    await temporal.client.connection.close();
  }
}
