import type { Env } from '../home/paths.js';
import type { Progress } from '../home/tools.js';
import { connectClient, type Temporal } from '../service/connect.js';
import { ensureService } from '../service/ensure.js';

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
