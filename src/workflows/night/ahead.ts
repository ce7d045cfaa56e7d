import { condition } from '@temporalio/workflow';
import type { Refused } from '../../domain/refusal.js';
import { CHANGED_BY_PLAN, recall } from '../../domain/task.js';
import type { TaskState } from '../../domain/task-graph.js';
import { step } from '../steps.js';
import type { NightRun } from './run.js';

// The tasks that start while the planner works. None commits anything before the night has opened.

/** Starts the items that say all that the planner would add, if the baseline is in before the planner's answer. */
export async function startAhead(
  { input, scheduler, dispatcher }: NightRun,
  baseline: Promise<Refused | undefined>,
  planning: Promise<unknown>,
): Promise<void> {
  const { state } = scheduler;
  // Whoever began these two steps hears of their failures.
  const inTime = await Promise.race([baseline.then((unusable) => !unusable), planning.then(() => false)]).catch(
    () => false,
  );
  const mayStart = (): boolean => !state.paused && !state.limit && state.earlySkips.length === 0;
  if (!inTime || input.upgradedFrom || input.reopened || !mayStart()) return;
  const tasks = await step('Find the tasks that need no plan').planAhead(input.night);
  if (mayStart()) dispatcher.dispatch(...scheduler.startAhead(tasks, Date.now()));
}

/** Stops each that the planner's answer changes, before the plan is written. It starts again if the plan has it. */
export async function recallChanged(night: NightRun): Promise<void> {
  const started = startedAhead(night);
  if (started.length === 0) return;
  const numbers = started.map(({ number }) => number);
  const changed = await step('Compare them with the plan').changedByPlan(night.input.night, numbers);
  const tasks = started.filter(({ number }) => changed.includes(number));
  await recallEach(night, tasks, CHANGED_BY_PLAN);
}

export const recallAll = (night: NightRun, why: string): Promise<void> => recallEach(night, startedAhead(night), why);

const startedAhead = ({ scheduler }: NightRun): TaskState[] => scheduler.graph.tasks.filter(({ open }) => open);

async function recallEach({ scheduler, dispatcher }: NightRun, tasks: TaskState[], why: string): Promise<void> {
  dispatcher.dispatch(...tasks.flatMap((task) => scheduler.end(task, recall(why)) ?? []));
  await condition(() => tasks.every(({ open }) => !open));
}
