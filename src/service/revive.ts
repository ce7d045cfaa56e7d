import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { liveSupervisor } from './claim.js';
import { readLaunch, stoppedFile } from './files.js';
import { spawnSupervisor } from './launch.js';

/** Starts the supervisor again, as it last ran, unless it lives or the user stopped it. Says whether it did. */
export async function reviveService(env: Env): Promise<boolean> {
  const launch = (await liveSupervisor(env)) || existsSync(stoppedFile(env)) ? undefined : await readLaunch(env);
  if (launch) spawnSupervisor(launch);
  return launch !== undefined;
}

/** For the worker, to call first: brings the supervisor back whenever it dies. Never keeps the process alive. */
export async function watchSupervisor(env: Env): Promise<never> {
  const pause = (ms: number): Promise<void> => sleep(ms, undefined, { ref: false });
  for (;;) {
    const supervisor = await liveSupervisor(env);
    do await pause(500);
    while (isAlive(supervisor));
    // A new one takes a moment to claim its place.
    if (await reviveService(env).catch(() => true)) await pause(1000);
  }
}
