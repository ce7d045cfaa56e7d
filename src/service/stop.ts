import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { endProcess } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { liveSupervisor } from './claim.js';
import { readState, serviceFile, stoppedFile } from './files.js';

/** Ends the supervisor, the worker and the server. Running jobs go on, and the next start attaches to them. */
export async function stopService(env: Env): Promise<void> {
  if (!existsSync(serviceFile(env))) return;
  await writeFile(stoppedFile(env), '');
  await endProcess(await liveSupervisor(env), 5000);
  const state = await readState(env);
  await Promise.all([endProcess(state?.worker), endProcess(state?.server)]);
}
