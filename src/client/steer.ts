import { findTask, isOpen, type NightRecord, type TaskRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { locateRepo } from '../git/locate.js';
import type { NightRequest } from '../home/open.js';
import { markOpen } from '../home/open-nights.js';
import { type Env, homeDir } from '../home/paths.js';
import { runnerOf } from '../home/running-nights.js';
import { runsFor, signalIfRunning } from '../night/temporal.js';
import { reloadRecord } from '../record/store.js';
import { shellOfService } from '../service/files.js';
import { closeDeadNights } from './dead-night.js';
import { nightStatus } from './find-night.js';
import { withTemporal } from './temporal.js';
import { deadNight, watchNight } from './watch.js';

export type Steering =
  { signal: 'stop'; now?: boolean } | { signal: 'skip'; task: string | number } | { signal: 'pause' | 'resume' };

/**
 * Sends a signal to the repository's running night, and gives its record as it was. `stop` closes a night that nothing
 * runs any more, and then gives the closed record.
 */
export async function steerNight(request: NightRequest, steering: Steering): Promise<NightRecord> {
  const [checkout, record] = await Promise.all([locateRepo(request.repo, request.env), nightStatus(request)]);
  const task = steering.signal === 'skip' ? findTask(record, steering.task) : undefined;
  const over = new Refusal('No night is running in this repository.', 'See the last one with `nightshift status`.');
  if (!isOpen(record)) throw over;
  if (task) assertUnfinished(task);

  // The night's own service is the one to ask, whichever this shell names.
  const runner = await runnerOf(checkout, record, homeDir(request.env));
  const env = runner.is === 'service' ? await shellOfService(request.env, runner.profile.home) : request.env;
  const args = steering.signal === 'stop' ? [{ now: steering.now === true }] : task ? [task.number] : [];
  const { workflowId } = record.temporal;
  const sent = await withTemporal(env, async (temporal) => {
    if (runner.is !== 'service' && steering.signal === 'stop') await closeDeadNights(checkout, homeDir(env), temporal);
    const reachable = runner.is !== 'original' && (await runsFor(temporal.client, workflowId, record.id));
    return reachable && signalIfRunning(temporal.client, workflowId, steering.signal, ...args);
  });
  if (sent) return record;
  if (runner.is !== 'service' && steering.signal === 'stop') return reloadRecord(checkout, record);
  if (runner.is !== 'service') throw deadNight();
  if (steering.signal !== 'stop') throw over;
  // The worker closes each marked night whose workflow is gone.
  await markOpen(runner.profile);
  return closing(record, env);
}

async function closing(first: NightRecord, env: Env): Promise<NightRecord> {
  let record = first;
  for await (record of watchNight(first, env)) if (!isOpen(record)) break;
  return record;
}

function assertUnfinished({ number, status }: TaskRecord): void {
  if (status !== 'todo' && status !== 'running')
    throw new Refusal(`Task ${number} has ended already, as ${status}.`, 'See: nightshift status');
}
