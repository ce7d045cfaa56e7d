import { commitsBeyond } from '../git/history.js';
import type { Repo } from '../git/run.js';
import type { Held } from './held.js';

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
    return task.head !== task.baseCommit && commits.has(task.head ?? '');
  });
}
