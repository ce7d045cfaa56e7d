import type { Held } from '../domain/open-work.js';
import { findTask, isOpen, type NightRecord, type TaskRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { commitsBeyond } from '../git/history.js';
import type { Repo } from '../git/run.js';
import { hasCommits } from '../report/words.js';

export const latestWithTasks = (records: NightRecord[]): NightRecord | undefined =>
  records.findLast(({ tasks }) => tasks.length > 0);

/** A number means the latest night that had tasks. A slug may be any night's. */
export function findHeld(records: NightRecord[], name: string): Held {
  const latest = latestWithTasks(records) ?? records.at(-1);
  if (!latest) throw new Refusal('No night has run in this repository yet.', 'Run: nightshift start');
  const named = ({ slug, branch }: TaskRecord) => slug === name || branch === name;
  const record = records.findLast(({ tasks }) => tasks.some(named)) ?? latest;
  return { record, task: findTask(record, name) };
}

/** The last word on each branch that a night has made. */
export function allHeld(records: NightRecord[]): Held[] {
  const all = records.flatMap((record) => record.tasks.map((task) => ({ record, task })));
  return [...new Map(all.filter(({ task }) => task.branch).map((held) => [held.task.branch, held])).values()];
}

/** A late review works in its task's worktree, and then in those of the tasks that are stacked on it. */
export const isAwaited = ({ record, task }: Held): boolean =>
  isOpen(record) && (task.reviewsPending || task.step !== undefined || task.dependsOn.length > 0);

export const nameOf = ({ task }: Held): string => `task ${task.number} (${task.slug})`;

/** Those of `others` whose work a task's `head` holds, beyond what the `landed` commits do. */
export async function stackedOn<Other extends Held>(
  repo: Repo,
  held: Held,
  head: string,
  others: Other[],
  landed: string[],
): Promise<Other[]> {
  const commits = new Set(await commitsBeyond(repo, head, landed));
  return others.filter(({ record, task }) => {
    if (task === held.task || task.settled === 'merged') return false;
    if (record === held.record && held.task.dependsOn.includes(task.number)) return true;
    // A branch with no work of its own stands on its parent's head.
    return hasCommits(task) && commits.has(task.head ?? '');
  });
}
