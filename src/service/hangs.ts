import { setTimeout as sleep } from 'node:timers/promises';
import { endProcess, type Identity, isSame } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { askDesk } from './desk.js';
import type { Part, State } from './files.js';
import { note } from './logs.js';

const PAUSE_MS = 15_000;
const PATIENCE_MS = 8000;
// Counted, not timed, so that a sleep of the machine costs one at most.
const MOST_MISSES = 3;

/** Kills a worker or an embedded server that lives and does not answer. It is then restarted like any that died. */
export async function endHangs(env: Env, state: State): Promise<never> {
  let suspect: Identity | undefined;
  let killed: Part | undefined;
  for (let misses = 0; ; ) {
    await sleep(PAUSE_MS, undefined, { ref: false });
    const reply = await askDesk(env, { is: 'ping' }, AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined);
    if (reply || (reply === false && !state.embedded)) {
      [suspect, killed] = [undefined, undefined];
      continue;
    }
    // A new worker is silent until the server answers it.
    const part: Part = state.embedded && (reply === false || killed === 'worker') ? 'server' : 'worker';
    [suspect, misses] = [state[part], isSame(state[part], suspect) ? misses + 1 : 1];
    if (misses < MOST_MISSES) continue;
    note(`The ${part} hangs.`);
    killed = part;
    await endProcess(suspect);
  }
}
