import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { branchOf, type NightRef } from '../domain/task.js';
import { submodulePaths } from '../git/commit.js';
import { resolveCommit } from '../git/run.js';
import { ensureWorktree, removeWorktree, setRef, type Worktree } from '../git/worktree.js';
import { writeNote } from '../home/note.js';
import { nightDir, worktreesDir } from '../home/paths.js';
import { furnishedPaths, furnishWorktree } from '../project/furnish.js';
import type { Night } from './night.js';

/** The first argument of each of a task's activities. */
export interface TaskStep {
  night: NightRef;
  number: number;
  /** Unique in the night; it names the step's jobs and events. */
  id: string;
  slot?: number;
}

/** The task's worktree, set up. It is made again if it was deleted. `head` is its branch's, where that is known. */
export async function readyWorktree(
  night: Night,
  step: TaskStep,
  { refurnish, head }: { refurnish?: boolean; head?: string } = {},
): Promise<Worktree> {
  const { profile } = night;
  const worktree = await worktreeOf(night, step.number);
  const mark = furnishedMark(night, step.number);
  if (refurnish || !existsSync(worktree.dir)) await rm(mark, { force: true });
  if (!head && !existsSync(worktree.dir)) await restoreBranch(night, step.number, worktree);
  const made = await ensureWorktree(worktree);
  if (!made && existsSync(mark)) return worktree;

  const { project } = await night.planned();
  const commit = head ?? (await resolveCommit(profile, `refs/heads/${worktree.branch}`)) ?? '';
  const { failure } = await furnishWorktree(profile, {
    id: `${step.id}.furnish`,
    project,
    dir: worktree.dir,
    commit,
    slot: step.slot,
  });
  if (failure && !profile.choices.force) throw new Refusal(`Setup failed in the task's worktree: ${failure}`);
  await writeNote(mark, true);
  return worktreeOf(night, step.number);
}

/** Removes a worktree whose work is safe elsewhere, and a branch with no work on it. */
export async function closeWork(night: Night, step: TaskStep, { empty }: { empty: boolean }): Promise<void> {
  const withBranch = empty && !night.task(step.number).pushed;
  await removeWorktree(await worktreeOf(night, step.number), { withBranch });
  const branch = withBranch ? { branch: null, base: null, head: null, baseCommit: null, size: null } : {};
  await night.store.add(step.id, { type: 'task', task: step.number, set: { worktree: null, ...branch } });
}

async function restoreBranch(night: Night, number: number, { repo, branch }: Worktree): Promise<void> {
  const { head } = night.task(number);
  if (head && !(await resolveCommit(repo, `refs/heads/${branch}`))) await setRef(repo, `refs/heads/${branch}`, head);
}

const submodules = new WeakMap<Night, string[]>();

export async function worktreeOf(night: Night, number: number): Promise<Worktree> {
  const { profile, opening } = night;
  const { slug } = night.task(number);
  if (!submodules.has(night)) submodules.set(night, await submodulePaths(profile, opening.origin.base.commit));
  const foreign = [...(submodules.get(night) ?? []), ...(await furnishedPaths(profile))];
  return { repo: profile, dir: join(worktreesDir(profile.repo), slug), branch: branchOf(slug), foreign };
}

const furnishedMark = ({ profile }: Night, number: number): string =>
  join(nightDir(profile), 'furnished', String(number));
