import { Client, Connection, type ConnectionOptions } from '@temporalio/client';
import { messageOf, Refusal } from '../domain/refusal.js';
import type { Env } from '../home/paths.js';
import { dataConverterFor } from './codec.js';
import { credentials } from './external.js';
import { isEncrypted, type Launch, readLaunch, type Service } from './files.js';
import { ownKey } from './key.js';

/** The caller closes it, with `client.connection.close()`. The default identity would name the host in histories. */
export interface Temporal {
  service: Service;
  client: Client;
}

export async function connectClient(service: Service, env: Env): Promise<Client> {
  const { address, namespace, queue } = service;
  const dataConverter = dataConverterFor(await ownKey(env), isEncrypted(service));
  const connection = await openConnection(address, (await readLaunch(env))?.external);
  return new Client({ connection, namespace, identity: queue, dataConverter });
}

export async function checkExternal(external: NonNullable<Launch['external']>): Promise<void> {
  const { address, namespace } = external;
  let connection: Connection | undefined;
  try {
    // A probe wants the first answer, not the SDK's retries.
    const opened = await openConnection(address, external, { interceptors: [] });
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
  // gRPC would send even a loopback connection to the shell's proxy.
  const channelArgs = { 'grpc.enable_http_proxy': external ? 1 : 0, 'grpc.initial_reconnect_backoff_ms': 100 };
  return Connection.lazy({ address, channelArgs, ...options, ...(await credentials(external)) });
}
