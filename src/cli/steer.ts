import { type Steering, steerNight } from '../client/steer.js';
import { findTask, isOpen, type NightRecord, type TaskRecord } from '../domain/record.js';
import { type Options, print } from './output.js';

const CLOSED = 'Nothing ran the night any more, so it is now closed. The next one goes on with its unfinished work.';

export async function steer(steering: Steering, options: Options): Promise<void> {
  const record = await steerNight({ repo: options.repo, env: process.env }, steering);
  print(options, record, isOpen(record) ? confirmation(steering, record) : CLOSED);
}

function confirmation(steering: Steering, record: NightRecord): string {
  if (steering.signal === 'skip') {
    const drafts = draftsOf([findTask(record, steering.task)]);
    return `Skipping it, and the tasks that build on it.${drafts || ' Its work is kept on its branch.'}`;
  }
  if (steering.signal === 'stop')
    return steering.now
      ? `Stopping now. Unfinished work is kept on its branch.${draftsOf(record.tasks)}`
      : 'Stopping. Running tasks finish, and no more start.';
  return steering.signal === 'pause'
    ? 'Paused. Running tasks finish, and no more start until `nightshift resume`.'
    : 'Resumed.';
}

/** The record does not show whether what a task started ahead on has held since. */
const draftsOf = (tasks: TaskRecord[]): string =>
  tasks
    .filter(({ provisional, status }) => provisional && status === 'running')
    .map(
      ({ number }) =>
        `\nTask ${number} started ahead of the plan or of its parent's review. Unless that is in, its draft is dropped, and the log names a commit that has it.`,
    )
    .join('');
