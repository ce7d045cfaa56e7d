import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { branchOf, type TaskStep } from '../domain/task.js';
import { markPrepared } from '../git/prepared.js';
import { resolveCommit } from '../git/run.js';
import { ensureWorktree, setRef, type Worktree } from '../git/worktree.js';
import { ifPresent } from '../home/files.js';
import { writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import { copiedPaths } from '../project/copy.js';
import { preparedPaths, prepareWorktree } from '../project/prepare-worktree.js';
import type { Night } from './night.js';

/** The task's worktree, set up. It is made again if it was deleted. `head` is its branch's, where that is known. */
export async function readyWorktree(
  night: Night,
  step: TaskStep,
  { prepareAgain, head }: { prepareAgain?: boolean; head?: string } = {},
): Promise<Worktree> {
  const { profile } = night;
  const worktree = await worktreeOf(night, step.number);
  const mark = preparedMark(night, step.number);
  const exists = await ifPresent(worktree.dir);
  if (prepareAgain || !exists) await rm(mark, { force: true });
  if (!head && !exists) await restoreBranch(night, step.number, worktree);
  const made = await ensureWorktree(worktree);
  if (!made && (await ifPresent(mark))) return worktree;

  const { project } = await night.planned();
  const commit = head ?? (await resolveCommit(profile, `refs/heads/${worktree.branch}`)) ?? '';
  const { failure } = await prepareWorktree(profile, {
    id: `${step.id}.furnish`,
    project,
    dir: worktree.dir,
    commit,
    slot: step.slot,
  });
  const furnished = await worktreeOf(night, step.number);
  await markPrepared(worktree, { made: furnished.foreign, copied: await copiedPaths(profile) });
  if (failure && !profile.choices.force) throw new Refusal(`Setup failed in the task's worktree: ${failure}`);
  await writeNote(mark, true);
  return furnished;
}

async function restoreBranch(night: Night, number: number, { repo, branch }: Worktree): Promise<void> {
  const { head } = night.task(number);
  if (head && !(await resolveCommit(repo, `refs/heads/${branch}`))) await setRef(repo, `refs/heads/${branch}`, head);
}

export async function worktreeOf(night: Night, number: number): Promise<Worktree> {
  const { profile } = night;
  const { slug } = night.task(number);
  const foreign = await preparedPaths(profile);
  return { repo: profile, dir: join(profile.worktrees, slug), branch: branchOf(slug), foreign };
}

const preparedMark = ({ profile }: Night, number: number): string =>
  join(nightDir(profile), 'furnished', String(number));
