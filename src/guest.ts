import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createActivities } from './activities/index.js';
import type { StartOptions } from './client/start.js';
import { digest } from './domain/names.js';
import { Refusal } from './domain/refusal.js';
import { refusalOf } from './domain/verdict.js';
import { useLauncher } from './git/launch.js';
import { belongingOf } from './git/team.js';
import { type NightRequest, openProfile } from './home/open.js';
import { nightDir } from './home/paths.js';
import { withJobsUntilInterrupt } from './jobs/clear-up.js';
import { keepSpares } from './jobs/spare.js';
import { runPreflight } from './preflight/run.js';
import { checkExternal } from './service/connect.js';
import { credentials, externalServer } from './service/external.js';
import { Visits } from './service/visits.js';

/** A worker on another machine, which takes tasks of this user's nights on the same origin. Returns only a refusal. */
export async function runGuest(
  request: NightRequest,
  options: StartOptions,
): Promise<{ text: string; repair?: string }> {
  try {
    return await run(request, options);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { text: error.message, repair: error.repair };
  }
}

async function run(request: NightRequest, { progress = () => {}, onPreflight }: StartOptions): Promise<never> {
  const profile = await openProfile(request);
  const external = await externalServer(profile.env);
  if (!external)
    throw new Refusal('A worker joins a Temporal server, and none is named.', 'Set TEMPORAL_ADDRESS, as for `start`.');
  await checkExternal(external);
  const { verdicts, opening } = await withJobsUntilInterrupt(profile, () =>
    runPreflight(profile, progress, { always: true }),
  );
  await rm(nightDir(profile), { recursive: true, force: true });
  onPreflight?.(verdicts);
  if (!opening) throw refusalOf(verdicts);
  if (!opening.origin.push)
    throw new Refusal('Commits pass between workers through origin, and this clone cannot push.', 'Give it access.');

  // Jobs outlive the worker and every activity is safe to repeat, so there is nothing to wind down.
  Runtime.install({ logger: new DefaultLogger('WARN'), shutdownSignals: [] });
  useLauncher();
  keepSpares();
  const { address, namespace } = external;
  const queue = `guest-${digest(`${hostname()} ${profile.home} ${profile.repo}`).slice(0, 10)}`;
  const identity = `${queue}-${randomUUID().slice(0, 8)}`;
  const connect = { address, ...(await credentials(external)) };
  const client = new Client({ connection: await Connection.connect(connect), namespace, identity });
  const { team } = await belongingOf(profile);
  const visits = new Visits({ request, profile, opening, client, queue, identity, team, say: progress });
  const worker = await Worker.create({
    connection: await NativeConnection.connect(connect),
    identity,
    namespace,
    taskQueue: queue,
    activities: { ...createActivities({ nights: visits.nights, client }), attend: () => visits.attend() },
    maxConcurrentActivityTaskExecutions: 1000,
    maxHeartbeatThrottleInterval: '4s',
  });
  progress(`Worker ${queue} waits for a night at ${address}.`);
  await Promise.race([worker.run(), visits.keepVisiting()]);
  throw new Error('The worker stopped.');
}
