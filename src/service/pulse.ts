import { rm, stat, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { ifExists } from '../home/files.js';
import { endProcess, type Identity, isSame } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { type Part, type State, serviceFile } from './files.js';
import { note } from './logs.js';

// The worker touches one empty file to show that it runs, and another whenever the server has answered it.

const PULSE_MS = 2000;
const NOT_FOUND = 5;

export async function keepPulse(env: Env, client: Client): Promise<never> {
  for (; ; await sleep(PULSE_MS)) {
    const parts: Part[] = (await answers(client)) ? ['worker', 'server'] : ['worker'];
    for (const part of parts) await ifExists(writeFile(fileOf(env, part), ''));
  }
}

/** When that part last showed life to the present worker. */
export const lastPulse = async (env: Env, part: Part): Promise<number | undefined> =>
  (await ifExists(stat(fileOf(env, part))))?.mtimeMs;

/** For before a new worker starts. */
export async function clearPulses(env: Env): Promise<void> {
  for (const part of ['worker', 'server'] as const) await rm(fileOf(env, part), { force: true });
}

/** Whether the server would take a workflow now: only its history service can say that one does not exist. */
export function answers(client: Client): Promise<boolean> {
  const { namespace } = client.options;
  return client
    .withDeadline(Date.now() + 5000, () =>
      client.workflowService.describeWorkflowExecution({ namespace, execution: { workflowId: 'none' } }),
    )
    .then(
      () => true,
      ({ code }) => code === NOT_FOUND,
    );
}

const fileOf = (env: Env, part: Part): string => serviceFile(env, `${part}.pulse`);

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
