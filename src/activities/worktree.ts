import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { branchOf, type NightRef, type Progress } from '../domain/task.js';
import { subjectsOf, submodulePaths, treeOf } from '../git/commit.js';
import { mergeBase } from '../git/merge.js';
import { isAncestor, resolveCommit } from '../git/run.js';
import { assertOnBranch, ensureWorktree, removeWorktree, setRef, type Worktree, writeFiles } from '../git/worktree.js';
import { writeNote } from '../home/note.js';
import { nightDir, worktreesDir } from '../home/paths.js';
import { furnishedPaths, furnishWorktree } from '../project/furnish.js';
import { inspectCommit } from './inspect.js';
import { markTasksIssue } from './issues.js';
import type { Night } from './nights.js';

/** The first argument of each of a task's activities. */
export interface TaskStep {
  night: NightRef;
  number: number;
  /** Unique in the night; it names the step's jobs and events. */
  id: string;
  slot?: number;
}

export interface Opened {
  head: string;
  tree: string;
  base: string;
  units: string[];
  editedTests: string[];
  /** What the task builds on and does not hold yet. */
  toMerge: string[];
}

/** Makes the task's branch and worktree, or finds them as an earlier run left them. */
export async function openWork(
  night: Night,
  step: TaskStep,
  { parents, resume }: { parents: string[]; resume?: Progress },
): Promise<Opened> {
  const { profile, opening } = night;
  const { foundations } = await night.assignment(step.number);
  const footing = [...foundations.map(({ head }) => head), ...parents];
  // A late review leaves a published branch on the base that it has.
  const wanted = footing.length > 0 || resume?.done ? footing : [opening.origin.base.commit];
  const first = wanted[0] ?? opening.origin.base.commit;

  const worktree = await worktreeOf(night, step.number);
  const local = await resolveCommit(profile, `refs/heads/${worktree.branch}`);
  const behind = local && resume && local !== resume.head && (await isAncestor(profile, local, resume.head));
  const head = (behind ? undefined : local) ?? resume?.head ?? first;
  if (behind && existsSync(worktree.dir)) await writeFiles(worktree, head);
  if (head !== local) await setRef(profile, `refs/heads/${worktree.branch}`, head);
  const set = { branch: worktree.branch, worktree: worktree.dir, head };
  const running = resume?.done
    ? {}
    : { status: 'running' as const, started: new Date().toISOString(), step: 'Worktree' };
  night.store.mention(step.id, { type: 'task', task: step.number, set: { ...set, ...running } });

  // GitHub being away is no reason to wait.
  const working = resume?.done ? undefined : markTasksIssue(night, step.number, 'running').catch(() => {});
  const [tree] = await Promise.all([treeOf(profile, head), readyWorktree(night, step), working]);
  if (head === first && !resume)
    return { head, tree, base: head, units: [], editedTests: [], toMerge: wanted.slice(1) };
  await assertOnBranch(worktree);
  const base = resume?.base ?? (await mergeBase(profile, head, first));
  const [units, { editedTests }] = await Promise.all([
    subjectsOf(profile, base, head),
    inspectCommit(night, step.number, { base, head, message: '' }),
  ]);
  return { head, tree, base, units, editedTests, toMerge: wanted };
}

/** The task's worktree, set up. It is made again if it was deleted. */
export async function readyWorktree(night: Night, step: TaskStep, { refurnish = false } = {}): Promise<Worktree> {
  const { profile } = night;
  const worktree = await worktreeOf(night, step.number);
  const mark = furnishedMark(night, step.number);
  if (refurnish || !existsSync(worktree.dir)) await rm(mark, { force: true });
  const made = await ensureWorktree(worktree);
  if (!made && existsSync(mark)) return worktree;

  const { project } = await night.planned();
  const commit = (await resolveCommit(profile, `refs/heads/${worktree.branch}`)) ?? '';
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

const submodules = new WeakMap<Night, string[]>();

async function worktreeOf(night: Night, number: number): Promise<Worktree> {
  const { profile, opening } = night;
  const { slug } = night.task(number);
  if (!submodules.has(night)) submodules.set(night, await submodulePaths(profile, opening.origin.base.commit));
  const foreign = [...(submodules.get(night) ?? []), ...(await furnishedPaths(profile))];
  return { repo: profile, dir: join(worktreesDir(profile.repo), slug), branch: branchOf(slug), foreign };
}

const furnishedMark = ({ profile }: Night, number: number): string =>
  join(nightDir(profile), 'furnished', String(number));
