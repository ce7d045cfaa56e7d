import { setTimeout as sleep } from 'node:timers/promises';
import type { Env } from '../home/paths.js';
import { askDesk } from './desk.js';
import type { Part, State } from './files.js';
import { endProcess, isSame } from './identity.js';
import { note } from './logs.js';

const PAUSE_MS = 15_000;
const PATIENCE_MS = 8000;
// Counted, not timed, so that a sleep of the machine costs one at most.
const MOST_MISSES = 3;

/** Kills a worker or an embedded server that lives and does not answer. It is then restarted like any that died. */
export async function endHangs(env: Env, state: State): Promise<never> {
  let [suspect, misses] = [state.worker, 0];
  for (;;) {
    await sleep(PAUSE_MS, undefined, { ref: false });
    const part = await silentPart(env, state);
    const silent = part && state[part];
    [suspect, misses] = [silent, isSame(silent, suspect) ? misses + 1 : 1];
    if (misses < MOST_MISSES) continue;
    note(`The ${part} hangs.`);
    await endProcess(silent);
  }
}

const silentPart = (env: Env, { embedded }: State): Promise<Part | undefined> =>
  askDesk(env, { is: 'ping' }, AbortSignal.timeout(PATIENCE_MS)).then(
    (answers) => (answers || !embedded ? undefined : 'server'),
    () => 'worker',
  );
