import type { NightEvent } from '../domain/events.js';
import { branchOf } from '../domain/task.js';
import { pushBranch } from '../git/remote.js';
import type { Night } from './night.js';
import type { TaskStep } from './worktree.js';

/** Pushes the task's branch, where the night pushes at all. False when origin refused, which `quietly` keeps to itself. */
export async function push(
  night: Night,
  { id, number }: TaskStep,
  { head, quietly }: { head: string; quietly?: boolean },
): Promise<boolean> {
  const { profile, opening, store } = night;
  if (!opening.origin.push) return true;
  const { slug, dependsOn, pushed: before } = night.task(number);
  const branch = branchOf(slug);
  const unpushed = dependsOn.find((parent) => !night.task(parent).pushed);
  const result = unpushed
    ? { pushed: false, reason: `it builds on task ${unpushed}, which is not pushed` }
    : await pushBranch(profile, head, branch);
  const events: NightEvent[] = [];
  if (result.pushed) events.push({ type: 'task', task: number, set: { pushed: true } });
  if (result.pushed && !before) events.push({ type: 'note', task: number, text: `Pushed ${branch}` });
  if ('reason' in result && !quietly) {
    const text = `The push of ${branch} failed: ${result.reason}. Its worktree is kept. Once that is put right, run: \`nightshift retry ${number}\``;
    events.push({ type: 'needsYou', task: number, text });
  }
  await store.add(id, ...events);
  return result.pushed;
}
