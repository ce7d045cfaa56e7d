import { randomUUID } from 'node:crypto';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createActivities } from './activities/index.js';
import { Nights } from './activities/nights.js';
import { useLauncher } from './git/run.js';
import { markOpen } from './home/open-nights.js';
import { homeDir, packageFile } from './home/paths.js';
import { connectClient } from './service/connect.js';
import { currentService, watchSupervisor } from './service/current.js';
import { keepWatch } from './service/keep-watch.js';
import { reattach } from './service/reattach.js';
import { upgradeNights } from './service/upgrade.js';

const { env } = process;
watchSupervisor(env);
useLauncher();
// Jobs outlive the worker and every activity is safe to repeat, so there is nothing to wind down.
Runtime.install({ logger: new DefaultLogger('WARN'), shutdownSignals: [] });

const service = await currentService(env);
const [connection, client] = await Promise.all([
  NativeConnection.connect(service.connection),
  connectClient(service, env),
]);
const nights = new Nights(homeDir(env), ({ profile }) => markOpen(profile));
// In place of the default, which would put the host's name into every history.
const identity = `${service.queue}-${randomUUID().slice(0, 8)}`;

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
await upgradeNights(nights, client, service.queue);
reattach(client, service.queue, identity).catch(console.error);
await Promise.all([worker.run(), keepWatch(nights, client)]);
