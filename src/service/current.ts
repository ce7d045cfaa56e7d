import { setTimeout as sleep } from 'node:timers/promises';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { Refusal } from '../domain/refusal.js';
import type { Env } from '../home/paths.js';
import { embeddedAnswers } from './connect.js';
import { credentials } from './external.js';
import { readLaunch, readState, type Service } from './files.js';
import { isAlive } from './identity.js';
import { reviveService } from './revive.js';

/** For the worker, which starts beside the server: waits for it, then says how to connect. */
export async function currentService(env: Env): Promise<Service & { connection: NativeConnectionOptions }> {
  for (; ; await sleep(20)) {
    const [launch, state] = await Promise.all([readLaunch(env), readState(env)]);
    if (!launch || !state) throw new Refusal('This home has no service.', 'Run: nightshift service start');
    const { service, server, embedded } = state;
    if (embedded && !(isAlive(server) && (await embeddedAnswers(service, env)))) continue;
    return { ...service, connection: { address: service.address, ...(await credentials(launch.external)) } };
  }
}

/** For the worker, to call first: brings the supervisor back whenever it dies. Never keeps the process alive. */
export function watchSupervisor(env: Env): void {
  const again = (ms: number): unknown => setTimeout(look, ms).unref();
  const look = (): Promise<unknown> =>
    reviveService(env).then(
      () => again(1000),
      () => again(5000),
    );
  again(500);
}
