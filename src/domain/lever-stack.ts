import type { TaskState } from './task-graph.js';

/** Puts each unfinished lever on top of the last one before it that was kept. */
export function stackLevers(tasks: TaskState[]): void {
  let top: number[] = [];
  for (const task of tasks) {
    if (task.kind !== 'lever') continue;
    if (task.status === 'done') top = [task.number];
    else task.dependsOn = top;
  }
}

/** Levers are built side by side, but join the stack in order. */
export const awaitsLevers = (tasks: TaskState[], task: TaskState): boolean =>
  task.kind === 'lever' &&
  task.status !== 'done' &&
  tasks
    .slice(0, tasks.indexOf(task))
    .some(({ kind, status }) => kind === 'lever' && (status === 'todo' || status === 'running'));
