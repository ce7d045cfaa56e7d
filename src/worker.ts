import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createActivities } from './activities/index.js';
import { Nights } from './activities/nights.js';
import { watchNights } from './activities/watch.js';
import { homeDir, packageFile } from './home/paths.js';
import { keepAwake } from './service/awake.js';
import { connectClient } from './service/connect.js';
import { currentService, watchSupervisor } from './service/current.js';
import { reattach } from './service/reattach.js';

const WATCH_MS = 1000;
const ASLEEP_MS = 30_000;

const { env } = process;
watchSupervisor(env);
// Jobs outlive the worker and every activity is safe to repeat, so there is nothing to wind down.
Runtime.install({ logger: new DefaultLogger('WARN'), shutdownSignals: [] });

const service = await currentService(env);
const [connection, client] = await Promise.all([
  NativeConnection.connect(service.connection),
  connectClient(service, env),
]);
const nights = new Nights(homeDir(env));
// In place of the default, which would put the host's name into every history.
const identity = `worker-${randomUUID().slice(0, 8)}`;

const worker = await Worker.create({
  connection,
  identity,
  namespace: service.namespace,
  taskQueue: service.queue,
  workflowBundle: { codePath: packageFile('dist', 'workflows.js') },
  activities: createActivities({ nights, client }),
  maxConcurrentActivityTaskExecutions: 1000,
  maxCachedWorkflows: 200,
  stickyQueueScheduleToStartTimeout: '1s',
  maxHeartbeatThrottleInterval: '4s',
});
reattach(client, service.queue, identity).catch(console.error);
await Promise.all([worker.run(), keepWatch(client)]);

/** Closes terminated nights, keeps the machine awake while one has work, and notes when it slept all the same. */
async function keepWatch(client: Client): Promise<never> {
  let letSleep: (() => void) | undefined;
  for (;;) {
    const working = (await watchNights(nights, client)).filter(({ store }) => store.record.status === 'running');
    if (working.length === 0) letSleep?.();
    letSleep = working.length > 0 ? (letSleep ?? keepAwake()) : undefined;
    const before = Date.now();
    await sleep(WATCH_MS);
    const ms = Date.now() - before - WATCH_MS;
    if (ms > ASLEEP_MS) for (const { store } of working) store.mention(`asleep:${before}`, { type: 'asleep', ms });
  }
}
