// Times the service's start and its parts' return after kill -9. bench/recovery.ts times a night's.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectClient } from '../src/service/connect.js';
import { ensureService } from '../src/service/ensure.js';
import { serviceStatus } from '../src/service/status.js';
import { stopService } from '../src/service/stop.js';

const HOME = await mkdtemp(join(tmpdir(), 'nightshift-bench-'));
const env = { PATH: process.env.PATH, HOME };

try {
  await time('first start, until a workflow is accepted', startWorkflow);
  await time('start when running', () => ensureService(env));
  for (const part of ['worker', 'server', 'supervisor'] as const) {
    await time(`kill -9 of the ${part}, until it has a successor`, async () => {
      const old = (await serviceStatus(env)).pids[part];
      if (!old) throw new Error(`The ${part} is not running.`);
      process.kill(old, 'SIGKILL');
      while ([old, null].includes((await serviceStatus(env)).pids[part])) await sleep(5);
    });
  }
  await time('stop', () => stopService(env));
  await time('later start, until a workflow is accepted', startWorkflow);
} finally {
  await stopService(env);
  await rm(HOME, { recursive: true });
}

async function time(label: string, action: () => Promise<unknown>): Promise<void> {
  const began = performance.now();
  await action();
  console.log(`${label.padEnd(56)}${((performance.now() - began) / 1000).toFixed(2)} s`);
}

async function startWorkflow(): Promise<void> {
  const client = await connectClient(await ensureService(env), env);
  await client.workflow.start('none', { workflowId: `bench-${Date.now()}`, taskQueue: 'none' });
  await client.connection.close();
}
