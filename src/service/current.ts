import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { Refusal } from '../domain/refusal.js';
import type { Env } from '../home/paths.js';
import { liveSupervisor } from './claim.js';
import { embeddedAnswers } from './connect.js';
import { credentials } from './external.js';
import { readLaunch, readState, type Service, stoppedFile } from './files.js';
import { isAlive } from './identity.js';
import { spawnSupervisor } from './launch.js';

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
  const again = (ms: number): unknown => setTimeout(() => look().catch(() => again(5000)), ms).unref();
  async function look(): Promise<unknown> {
    if ((await liveSupervisor(env)) || existsSync(stoppedFile(env))) return again(250);
    const launch = await readLaunch(env);
    if (launch) spawnSupervisor(launch);
    return again(1000);
  }
  again(250);
}
