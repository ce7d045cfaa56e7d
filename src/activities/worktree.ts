import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { NightEvent } from '../domain/events.js';
import { namePaths } from '../domain/left-out.js';
import { Refusal } from '../domain/refusal.js';
import { branchOf, type TaskStep } from '../domain/task.js';
import { markFurnished } from '../git/furnished.js';
import { isAncestor, resolveCommit } from '../git/run.js';
import { takeStock } from '../git/unsaved.js';
import { ensureWorktree, removeWorktree, setRef, type Worktree } from '../git/worktree.js';
import { ifPresent } from '../home/inside.js';
import { writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import { copiedPaths } from '../project/copy.js';
import { furnishedPaths, furnishWorktree } from '../project/furnish.js';
import type { Night } from './night.js';

/** The task's worktree, set up. It is made again if it was deleted. `head` is its branch's, where that is known. */
export async function readyWorktree(
  night: Night,
  step: TaskStep,
  { refurnish, head }: { refurnish?: boolean; head?: string } = {},
): Promise<Worktree> {
  const { profile } = night;
  const worktree = await worktreeOf(night, step.number);
  const mark = furnishedMark(night, step.number);
  const exists = await ifPresent(worktree.dir);
  if (refurnish || !exists) await rm(mark, { force: true });
  if (!head && !exists) await restoreBranch(night, step.number, worktree);
  const made = await ensureWorktree(worktree);
  if (!made && (await ifPresent(mark))) return worktree;

  const { project } = await night.planned();
  const commit = head ?? (await resolveCommit(profile, `refs/heads/${worktree.branch}`)) ?? '';
  const { failure } = await furnishWorktree(profile, {
    id: `${step.id}.furnish`,
    project,
    dir: worktree.dir,
    commit,
    slot: step.slot,
  });
  const furnished = await worktreeOf(night, step.number);
  await markFurnished(worktree, { made: furnished.foreign, copied: await copiedPaths(profile) });
  if (failure && !profile.choices.force) throw new Refusal(`Setup failed in the task's worktree: ${failure}`);
  await writeNote(mark, true);
  return furnished;
}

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
      `Then run: \`nightshift retry ${task}\``,
    ].join(' ');
    await night.store.add(`${step.id}.kept`, { type: 'needsYou', task, text });
    return;
  }
  const withBranch = empty && !pushed && saved === head;
  await removeWorktree(worktree, { withBranch });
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

async function restoreBranch(night: Night, number: number, { repo, branch }: Worktree): Promise<void> {
  const { head } = night.task(number);
  if (head && !(await resolveCommit(repo, `refs/heads/${branch}`))) await setRef(repo, `refs/heads/${branch}`, head);
}

export async function worktreeOf(night: Night, number: number): Promise<Worktree> {
  const { profile } = night;
  const { slug } = night.task(number);
  const foreign = await furnishedPaths(profile);
  return { repo: profile, dir: join(profile.worktrees, slug), branch: branchOf(slug), foreign };
}

const furnishedMark = ({ profile }: Night, number: number): string =>
  join(nightDir(profile), 'furnished', String(number));
