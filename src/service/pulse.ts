import { rm, stat, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { ifExists } from '../home/if-exists.js';
import type { Env } from '../home/paths.js';
import { type Part, serviceFile } from './files.js';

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
