import { nightToFollow } from '../client/find-night.js';
import { followUp } from '../client/follow-up.js';
import { findTask, isOpen, type NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import type { Request } from '../domain/request.js';
import { waitForEnd } from './follow.js';
import { type Options, print } from './output.js';
import { showingPreflight } from './preflight.js';

type FollowUpOptions = Options & { wait?: boolean };

export async function request(asked: Request, options: FollowUpOptions): Promise<void> {
  let tasks: number[] = [];
  const onTaken = (taken: number[]): void => {
    tasks = taken;
  };
  const record = await followUp({ repo: options.repo, env: process.env }, asked, {
    ...showingPreflight(options),
    onTaken,
  });
  if (options.wait) return waitForEnd(record, options);
  const watch = isOpen(record) ? ' `nightshift status --watch` follows the night.' : '';
  print(options, record, outcomeOf(record, asked, tasks) + watch);
}

function outcomeOf(record: NightRecord, asked: Request, [task]: number[]): string {
  if (asked.is === 'add') return `Added as task ${task}.`;
  if (asked.is === 'accept') return `Accepted ${asked.about.toUpperCase()}.`;
  if (asked.is !== 'done') return 'The night has taken it up.';
  const { number, pr } = findTask(record, asked.task);
  return `Task ${number} is done, by you.${pr ? ` Its PR is yours to close: ${pr}` : ''}`;
}

export async function retry(name: string | undefined, options: FollowUpOptions & { blocked?: boolean }): Promise<void> {
  if ((name === undefined) === !options.blocked)
    throw new Refusal('Name one task, or give --blocked.', 'For example: nightshift retry 3');
  const record = await nightToFollow({ repo: options.repo, env: process.env });
  const tasks =
    name === undefined
      ? record.tasks.filter(
          ({ status, blockedBy, settled }) => status === 'blocked' && blockedBy !== 'parent' && !settled,
        )
      : [findTask(record, name)];
  if (tasks.length === 0) return print(options, record, 'No task is blocked.');
  await request({ is: 'retry', tasks: tasks.map(({ number }) => number) }, options);
}
