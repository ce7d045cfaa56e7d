import { randomUUID } from 'node:crypto';
import { setFlagsFromString } from 'node:v8';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { globalHandlers } from '@temporalio/worker/lib/workflow/vm-shared';
import { createActivities } from './activities/index.js';
import { Nights } from './activities/nights.js';
import { useLauncher } from './git/launch.js';
import { markOpen } from './home/open-nights.js';
import { homeDir, packageFile } from './home/paths.js';
import { keepSpares } from './jobs/spare.js';
import { answerCall } from './service/clerk.js';
import { currentService } from './service/current.js';
import { openDesk } from './service/desk.js';
import { keepWatch } from './service/keep-watch.js';
import { reattach } from './service/reattach.js';
import { watchSupervisor } from './service/revive.js';
import { upgradeNights } from './service/upgrade.js';

// By default V8 lets garbage grow to three times what is alive, which in a long night is hundreds of megabytes.
setFlagsFromString('--heap-growing-percent=30');
const { env } = process;
void watchSupervisor(env);
useLauncher();
keepSpares();
// Jobs outlive the worker and every activity is safe to repeat, so there is nothing to wind down.
Runtime.install({ logger: new DefaultLogger('WARN'), shutdownSignals: [] });

const { service, client, connection } = await currentService(env);
const nights = new Nights(homeDir(env), ({ profile }) => markOpen(profile));
// In place of the default, which would put the host's name into every history.
const identity = `${service.queue}-${randomUUID().slice(0, 8)}`;

const worker = await Worker.create({
  connection: await NativeConnection.connect(connection),
  identity,
  namespace: service.namespace,
  taskQueue: service.queue,
  workflowBundle: { codePath: packageFile('dist', 'workflows.js') },
  activities: createActivities({ nights, client }),
  maxConcurrentActivityTaskExecutions: 1000,
  maxCachedWorkflows: 200,
  // Workflows then run in this thread. One of their own would load the SDK again, for a third of the start and 40 MB.
  debugMode: true,
  stickyQueueScheduleToStartTimeout: '1s',
  maxHeartbeatThrottleInterval: '4s',
});
// The SDK would take a stack trace of every promise, only for the Web UI's Call Stack tab.
globalHandlers.uninstall();
await upgradeNights(nights, client, service.queue);
await openDesk(env, (call) => answerCall({ client, home: nights.home, queue: service.queue }, call));
reattach(client, service.queue, identity).catch(console.error);
await Promise.all([worker.run(), keepWatch(nights, client)]);
