import { clockFor, rulesFor } from '../../src/domain/rules.js';
import { Scheduler } from '../../src/domain/scheduler.js';
import { newSchedulerState } from '../../src/domain/scheduler-state.js';
import { choicesSchema, settingsSchema } from '../../src/domain/settings.js';
import type { TaskState } from '../../src/domain/task-graph.js';
import type { Backlog } from './backlog.js';

/** The seconds that the night's own scheduler needs when nothing but agents and checks takes time. */
export function floorOf({ tasks: specs, review, check, parallel }: Backlog): number {
  const tasks = specs.map(({ dependsOn }, index): TaskState => {
    const number = index + 1;
    return { number, slug: `task-${number}`, title: '', dependsOn, status: 'todo', runs: 0, parents: [] };
  });
  const [settings, choices] = [settingsSchema.parse({ parallel }), choicesSchema.parse({})];
  const rules = rulesFor(settings, choices, clockFor(settings, choices, 0));
  const scheduler = new Scheduler({ ...newSchedulerState(0), tasks }, rules);
  const agenda: { at: number; act: () => void }[] = [];
  const challenged = new Set<TaskState>();
  let now = Math.max(review, check);
  let rehearsed = 0;

  const release = (task: TaskState): void => {
    task.head = task.slug;
    if (task.open) task.open.slot = undefined;
    rehearsed = now + check;
    agenda.push({ at: now + review, act: () => void challenged.add(task) });
  };
  for (;;) {
    for (const task of tasks.filter((task) => task.open && challenged.has(task))) {
      if (!scheduler.graph.parentsFinal(task)) continue;
      const progress = { head: task.slug, done: true, challenged: true, decisions: [], findings: [] };
      scheduler.ended(task, { progress, parents: scheduler.graph.parentHeads(task) }, now * 1000);
    }
    for (const { move, task } of scheduler.moves(now * 1000)) {
      const ms = (specs[task.number - 1]?.implement ?? 0) + Math.max(review, check);
      if (move === 'start') agenda.push({ at: now + ms, act: () => release(task) });
    }
    const next = agenda.sort((a, b) => a.at - b.at).shift();
    if (!next) return Math.max(now, rehearsed);
    now = next.at;
    next.act();
  }
}
