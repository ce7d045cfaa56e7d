import type { Base, TaskRecord } from '../domain/record.js';
import { distinctBases } from '../domain/record.js';
import type { TaskStep } from '../domain/task.js';
import { removeWorktree } from '../git/worktree.js';
import { followRewrite, knownBases, moveBase } from '../night/base.js';
import type { Assignment, Night } from '../night/night.js';
import { worktreeOf } from '../night/worktree.js';
import { saveOpening } from '../preflight/opening.js';
import { fetchShared } from './commits.js';

/** All that another machine's worker is told of a task. Its commands, settings and logins are its own. */
export interface TaskContext {
  task: TaskRecord;
  assignment: Assignment;
  taskFiles: string[];
  base: Base;
  /** The commits that the default branch is known to have had. */
  bases: Base[];
}

const MAX_BASES = 200;

export async function packTask(night: Night, { number }: TaskStep): Promise<TaskContext> {
  await followRewrite(night);
  const { tonight, origin } = night.opening;
  return {
    task: { ...night.task(number), dependsOn: [], instruction: undefined, receipt: undefined },
    assignment: await night.assignment(number),
    taskFiles: tonight.taskFiles,
    base: origin.base,
    bases: (await knownBases(night)).slice(-MAX_BASES),
  };
}

/** With `afresh`, what this worker still holds of the task is from before it was taken for gone. */
export async function unpackTask(
  night: Night,
  { number }: TaskStep,
  { context, afresh }: { context: TaskContext; afresh: boolean },
): Promise<void> {
  const { profile, opening, store } = night;
  const { record } = store;
  const heldBefore = record.tasks.some((task) => task.number === number);
  record.tasks = [...record.tasks.filter((other) => other.number !== number), context.task];
  record.earlierBases = distinctBases([...(record.earlierBases ?? []), ...context.bases]);
  opening.tonight.taskFiles = context.taskFiles;
  await night.assign({ [number]: context.assignment });
  await fetchShared(night, [context.base.commit]);
  await moveBase(night, context.base);
  if (afresh && heldBefore) await removeWorktree(await worktreeOf(night, number), { withBranch: true });
  // Its record is in memory only, and starts from this after a restart.
  opening.record = record;
  await saveOpening(profile, opening);
}
