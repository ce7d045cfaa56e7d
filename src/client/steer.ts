import { findTask } from '../domain/find-task.js';
import { isOpen, type NightRecord, type TaskRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import type { NightRequest } from '../home/open.js';
import { openTemporal } from './temporal.js';
import { nightStatus } from './watch.js';

export type Steering =
  { signal: 'stop'; now?: boolean } | { signal: 'skip'; task: string | number } | { signal: 'pause' | 'resume' };

/** Sends a signal to the repository's running night, and gives its record as it was. */
export async function steerNight(request: NightRequest, steering: Steering): Promise<NightRecord> {
  const record = await nightStatus(request);
  const task = steering.signal === 'skip' ? findTask(record, steering.task) : undefined;
  const over = new Refusal('No night is running in this repository.', 'See the last one with `nightshift status`.');
  if (!isOpen(record)) throw over;
  if (task) assertUnfinished(task);

  const { ask } = await openTemporal(request.env);
  const args = steering.signal === 'stop' ? [{ now: steering.now === true }] : task ? [task.number] : [];
  if (!(await ask({ is: 'signal', workflowId: record.temporal.workflowId, name: steering.signal, args }))) throw over;
  return record;
}

function assertUnfinished({ number, status }: TaskRecord): void {
  if (status !== 'todo' && status !== 'running')
    throw new Refusal(`Task ${number} has ended already, as ${status}.`, 'See: nightshift status');
}
