import { existsSync } from 'node:fs';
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
export function watchSupervisor(env: Env): void {
  const again = (ms: number): unknown => setTimeout(look, ms).unref();
  const look = (): Promise<unknown> =>
    reviveService(env).then(
      () => again(2000),
      () => again(5000),
    );
  again(500);
}
