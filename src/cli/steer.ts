import { type Steering, steerNight } from '../client/steer.js';
import { isOpen } from '../domain/record.js';
import { type Options, print } from './output.js';

const CLOSED = 'Nothing ran the night any more, so it is now closed. The next one goes on with its unfinished work.';

export async function steer(steering: Steering, options: Options): Promise<void> {
  const record = await steerNight({ repo: options.repo, env: process.env }, steering);
  print(options, record, isOpen(record) ? confirmation(steering) : CLOSED);
}

function confirmation(steering: Steering): string {
  if (steering.signal === 'skip')
    return 'Skipping it. Its work is kept on its branch, and the tasks that build on it are skipped too.';
  if (steering.signal === 'stop')
    return steering.now
      ? 'Stopping now. Unfinished work is kept on its branch.'
      : 'Stopping. Running tasks finish, and no more start.';
  return steering.signal === 'pause'
    ? 'Paused. Running tasks finish, and no more start until `nightshift resume`.'
    : 'Resumed.';
}
