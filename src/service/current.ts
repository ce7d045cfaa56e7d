import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { Refusal } from '../domain/refusal.js';
import { isAlive } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { connectClient } from './connect.js';
import { hasDatabase, markDatabaseReady } from './database.js';
import { credentials } from './external.js';
import { readLaunch, readState, type Service } from './files.js';
import { answers } from './pulse.js';

const RETENTION_SECONDS = 90 * 24 * 3600;

/** For the worker, which starts beside the server: waits for it, then says how to connect. */
export async function currentService(
  env: Env,
): Promise<{ service: Service; client: Client; connection: NativeConnectionOptions }> {
  for (; ; await sleep(20)) {
    const [launch, state] = await Promise.all([readLaunch(env), readState(env)]);
    if (!launch || !state) throw new Refusal('This home has no service.', 'Run: nightshift service start');
    const { service, server, embedded } = state;
    if (embedded && !(isAlive(server) && (await listens(service.address)))) continue;
    const client = await connectClient(service, env);
    if (!embedded || (await isUsable(client, env)))
      return { service, client, connection: { address: service.address, ...(await credentials(launch.external)) } };
    await client.connection.close();
  }
}

/** Says no at once, where gRPC would back off. */
async function listens(address: string): Promise<boolean> {
  const [host, port] = address.split(':');
  const socket = connect(Number(port), host);
  const connected = await once(socket, 'connect').catch(() => undefined);
  socket.destroy();
  return connected !== undefined;
}

/** The server's first answer also completes a new database. */
async function isUsable(client: Client, env: Env): Promise<boolean> {
  const { namespace } = client.options;
  try {
    await client.withDeadline(Date.now() + 5000, () => client.workflowService.describeNamespace({ namespace }));
    if (!(await answers(client))) return false;
    if (hasDatabase(env)) return true;
    const workflowExecutionRetentionTtl = { seconds: RETENTION_SECONDS as never };
    await client.workflowService.updateNamespace({ namespace, config: { workflowExecutionRetentionTtl } });
  } catch {
    return false;
  }
  await markDatabaseReady(env);
  return true;
}
