import { once } from 'node:events';
import { connect } from 'node:net';
import type { Client, Connection, ConnectionOptions } from '@temporalio/client';
import { messageOf, Refusal } from '../domain/refusal.js';
import type { Env } from '../home/paths.js';
import { hasDatabase, markDatabaseReady } from './database.js';
import { credentials } from './external.js';
import { type Launch, readLaunch, type Service } from './files.js';

const retentionSeconds = 90 * 24 * 3600;
const notFound = 5;
// A probe wants the first answer, not the SDK's retries.
const noRetries = { interceptors: [] };

/** The caller closes it, with `client.connection.close()`. */
export async function connectClient({ address, namespace }: Service, env: Env): Promise<Client> {
  const { Client } = await import('./sdk.js');
  return new Client({ connection: await openConnection(address, (await readLaunch(env))?.external), namespace });
}

/** Whether the embedded server would take a workflow now. Its first answer also completes a new database. */
export async function embeddedAnswers({ address, namespace }: Service, env: Env): Promise<boolean> {
  // Loading the client first uses the time that the server takes to start.
  const connection = await openConnection(address, undefined, noRetries);
  try {
    await reach(address);
    await connection.withDeadline(Date.now() + 5000, async () => {
      const api = connection.workflowService;
      const { config } = await api.describeNamespace({ namespace });
      if (hasDatabase(env)) return;
      const ttl = config?.workflowExecutionRetentionTtl;
      if (Number(ttl?.seconds) === retentionSeconds) return;
      const seconds = retentionSeconds as unknown as NonNullable<typeof ttl>['seconds'];
      await api.updateNamespace({ namespace, config: { workflowExecutionRetentionTtl: { seconds } } });
    });
    // Only the history service can say that a workflow does not exist.
    await connection
      .withDeadline(Date.now() + 5000, () =>
        connection.workflowService.describeWorkflowExecution({ namespace, execution: { workflowId: 'none' } }),
      )
      .catch((error) => error.code === notFound || Promise.reject(error));
  } catch {
    return false;
  } finally {
    await connection.close();
  }
  if (!hasDatabase(env)) await markDatabaseReady(env);
  return true;
}

export async function checkExternal(external: NonNullable<Launch['external']>): Promise<void> {
  const { address, namespace } = external;
  let connection: Connection | undefined;
  try {
    const opened = await openConnection(address, external, noRetries);
    connection = opened;
    await opened.withDeadline(Date.now() + 10_000, () => opened.workflowService.describeNamespace({ namespace }));
  } catch (error) {
    throw new Refusal(
      `The Temporal server at ${address} does not serve the namespace ${namespace}: ${messageOf(error)}`,
      'Correct the TEMPORAL_* settings, or unset them to use the embedded server.',
    );
  } finally {
    await connection?.close();
  }
}

async function openConnection(
  address: string,
  external: Launch['external'],
  options?: ConnectionOptions,
): Promise<Connection> {
  const { Connection } = await import('./sdk.js');
  // gRPC would send even a loopback connection to the shell's proxy.
  const channelArgs = { 'grpc.enable_http_proxy': external ? 1 : 0, 'grpc.initial_reconnect_backoff_ms': 100 };
  return Connection.lazy({ address, channelArgs, ...options, ...(await credentials(external)) });
}

/** Fails at once while nothing listens, where gRPC would back off. */
async function reach(address: string): Promise<void> {
  const [host, port] = address.split(':');
  const socket = connect(Number(port), host);
  await once(socket, 'connect');
  socket.destroy();
}
