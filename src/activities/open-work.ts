import { readTrailers } from '../domain/markers.js';
import type { Progress } from '../domain/task.js';
import { subjectsOf, treeOf } from '../git/commit.js';
import { mergeBase } from '../git/merge.js';
import { git } from '../git/run.js';
import { assertOnBranch } from '../git/worktree.js';
import { inspectCommit } from './inspect.js';
import { markTasksIssue } from './issues.js';
import type { Night } from './night.js';
import { placeBranch } from './place-branch.js';
import { fetchShared } from './shared.js';
import { readyWorktree, type TaskStep, worktreeOf } from './worktree.js';

export interface Opened {
  head: string;
  tree: string;
  base: string;
  units: string[];
  editedTests: string[];
  /** Its last unit is there already, and nobody has asked for more. */
  built: boolean;
  /** What the task builds on and does not hold yet. */
  toMerge: string[];
}

/** Makes the task's branch and worktree, or finds them as an earlier run left them. */
export async function openWork(
  night: Night,
  step: TaskStep,
  { parents, resume, stranded }: { parents: string[]; resume?: Progress; stranded?: boolean },
): Promise<Opened> {
  const { profile, opening } = night;
  const { foundations, instruction } = await night.assignment(step.number);
  const footing = [...foundations.map(({ head }) => head), ...parents];
  // A late review leaves a published branch on the base that it has.
  const wanted = footing.length > 0 || resume?.done ? footing : [opening.origin.base.commit];
  const first = wanted[0] ?? opening.origin.base.commit;

  const worktree = await worktreeOf(night, step.number);
  await fetchShared(night, wanted);
  const { head, base: known } = await placeBranch(night, step.number, worktree, { first, resume, stranded });
  const set = { branch: worktree.branch, worktree: worktree.dir, head };
  const running = resume?.done
    ? {}
    : { status: 'running' as const, started: new Date().toISOString(), step: 'Worktree' };
  await night.store.add(step.id, { type: 'task', task: step.number, set: { ...set, ...running } });

  // GitHub being away is no reason to wait.
  const working = resume?.done ? undefined : markTasksIssue(night, step.number, 'running').catch(() => {});
  const [tree] = await Promise.all([treeOf(profile, head), readyWorktree(night, step, { head }), working]);
  if (head === first && !resume)
    return { head, tree, base: head, units: [], editedTests: [], built: false, toMerge: wanted.slice(1) };
  await assertOnBranch(worktree);
  const base = known ?? (await mergeBase(profile, head, first));
  const [units, { editedTests }, message] = await Promise.all([
    subjectsOf(profile, base, head),
    inspectCommit(night, step.number, { base, head, message: '' }),
    git(profile, ['log', '-1', '--format=%B', '--no-show-signature', head]),
  ]);
  const built = head !== base && !instruction && readTrailers(message).at(-1)?.complete === true;
  return { head, tree, base, units, editedTests, built, toMerge: wanted };
}
