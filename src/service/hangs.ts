import { setTimeout as sleep } from 'node:timers/promises';
import { endProcess, type Identity, isSame } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import type { Part, State } from './files.js';
import { note } from './logs.js';
import { lastPulse } from './pulse.js';

const PAUSE_MS = 15_000;
// Counted, not timed, so that a sleep of the machine costs one at most.
const MAX_MISSES = 3;

/** Kills a worker or an embedded server that lives and has no pulse. It is then restarted like any that died. */
export async function endHangs(env: Env, state: State): Promise<never> {
  let suspect: Identity | undefined;
  let killed: Part | undefined;
  for (let misses = 0; ; ) {
    const since = Date.now();
    await sleep(PAUSE_MS, undefined, { ref: false });
    const lives = async (part: Part): Promise<boolean> => ((await lastPulse(env, part)) ?? 0) >= since;
    const workerLives = await lives('worker');
    if (workerLives && (!state.embedded || (await lives('server')))) {
      [suspect, killed] = [undefined, undefined];
      continue;
    }
    // A new worker is silent until the server answers it.
    const part: Part = state.embedded && (workerLives || killed === 'worker') ? 'server' : 'worker';
    [suspect, misses] = [state[part], isSame(state[part], suspect) ? misses + 1 : 1];
    if (misses < MAX_MISSES) continue;
    note(`The ${part} hangs.`);
    killed = part;
    await endProcess(suspect);
  }
}
