import type { NightEvent } from '../domain/events.js';
import { namePaths } from '../domain/left-out.js';
import type { TaskStep } from '../domain/task.js';
import { isAncestor, resolveCommit } from '../git/run.js';
import { takeStock } from '../git/unsaved.js';
import { removeWorktree, type Worktree } from '../git/worktree.js';
import type { Night } from '../night/night.js';
import { worktreeOf } from '../night/worktree.js';
import { keepUsedInstall } from '../project/used-installs.js';

/** Removes a worktree whose work is all in `head`, and a branch with no work on it. Any other is kept, and the user told. */
export async function closeWork(
  night: Night,
  step: TaskStep,
  { empty, head }: { empty: boolean; head: string },
): Promise<void> {
  const { number: task } = step;
  const { pushed } = night.task(task);
  const worktree = await worktreeOf(night, task);
  const saved = await newestSaved(worktree, head);
  const { unsaved, ignored } = await takeStock(worktree, saved);
  const held = [...unsaved, ...ignored.filter(({ byAgent }) => !byAgent).map(({ path }) => path)];
  if (held.length > 0) {
    const text = [
      `The worktree ${worktree.dir} is kept, since it has changes that are not part of the task's work: ${namePaths(held)}.`,
      pushed ? 'Commit and push them, or take them out of it.' : 'Take them out of it.',
      `Then run: \`nightshift retry ${night.task(task).slug}\``,
    ].join(' ');
    await night.store.add(`${step.id}.kept`, { type: 'needsYou', task, text });
    return;
  }
  const withBranch = empty && !pushed && saved === head;
  await removeWorktree(worktree, { withBranch, takeOut: () => keepUsedInstall(night.profile, worktree.dir) });
  const branch = withBranch ? { branch: null, base: null, head: null, baseCommit: null, size: null } : {};
  const names = namePaths(ignored.map(({ path }) => path));
  const notes: NightEvent[] = names
    ? [{ type: 'note', task, text: `Ignored by git, and removed with the worktree: ${names}` }]
    : [];
  await night.store.add(step.id, ...notes, { type: 'task', task, set: { worktree: null, ...branch } });
}

/** `head`, or what the user has committed on top of it and pushed. */
async function newestSaved({ repo, branch }: Worktree, head: string): Promise<string> {
  const tip = await resolveCommit(repo, `refs/heads/${branch}`);
  return tip && tip !== head && (await isAncestor(repo, tip, `refs/remotes/origin/${branch}`)) ? tip : head;
}
