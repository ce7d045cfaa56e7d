import { condition } from '@temporalio/workflow';
import { ciDueAt, hearCi } from '../../domain/ci-watch.js';
import { NIGHT_JOBS } from '../../domain/task.js';
import { causeOf, step } from '../steps.js';
import type { NightRun } from './run.js';

// What a night does beside its tasks.

/** Looks at the repository and the backlog again, after a long wait. */
export async function refreshWhenStale(night: NightRun): Promise<void> {
  const { input, scheduler, dispatcher, loops } = night;
  for await (const _ of loops.whenever(() => scheduler.state.stale)) {
    const refreshing = step('Look at the repository and backlog again').refresh(input.night, `refresh${Date.now()}`);
    const amendment = await orNote(night, 'Looking at the repository again', refreshing);
    scheduler.refreshed(Date.now());
    dispatcher.dispatch(...scheduler.amend(amendment ?? {}));
  }
}

/** For a night that makes its own tasks: more of them, whenever the last have ended. */
export async function makeRounds(night: NightRun): Promise<void> {
  const { input, scheduler, loops } = night;
  for await (const _ of loops.whenever(() => !loops.busy && scheduler.needsRound))
    scheduler.addRound(await orNote(night, 'The next round', step('Next round').nextRound(input.night)));
}

/** Asks about each published head until its CI has had its last word, and has a failure repaired. */
export async function watchCi(night: NightRun): Promise<void> {
  const { input, scheduler, loops } = night;
  if (!input.hasPulls) return;
  const { tasks } = scheduler.graph;
  const wakeAt = (): number => Math.min(...tasks.flatMap((task) => ciDueAt(task, Date.now()) ?? []));
  const over = condition(() => loops.ended);
  for await (const _ of loops.whenever(() => wakeAt() <= Date.now(), { wakeAt, optional: true })) {
    const due = tasks.flatMap((task) =>
      task.head && (ciDueAt(task, Date.now()) ?? Infinity) <= Date.now()
        ? { number: task.number, head: task.head }
        : [],
    );
    const heard = await Promise.race([orNote(night, 'Asking CI', step('Ask CI').askCi(input.night, due)), over]);
    for (const report of heard ?? due) {
      const task = scheduler.graph.find(report.number);
      const repair = task && hearCi(task, report, Date.now());
      if (repair) scheduler.send(report.number, repair);
    }
  }
}

/** Ends the planner's, the baseline's and the rehearsal's jobs once they are of no use. */
export async function endOwnJobs(night: NightRun): Promise<void> {
  const { input, scheduler, loops } = night;
  const { state } = scheduler;
  const ended = new Set<string>();
  const due = (): string | false => {
    // A task that finds the base rewritten runs the baseline.
    const all = state.stopNow && (loops.busy || state.tasks.some(({ open }) => open)) && NIGHT_JOBS;
    // No lever would start, and the round may be waiting hours for the planner.
    const round = state.limit?.hard && state.rounds && loops.busy && `${NIGHT_JOBS}round`;
    const prefix = all || round;
    return prefix && !ended.has(prefix) ? prefix : false;
  };
  for await (const prefix of loops.whenever(due)) {
    ended.add(prefix);
    await orNote(night, "Ending the night's own jobs", step('End its processes').endJobs(input.night, prefix));
  }
}

/** A step that fails is noted, and gives nothing. */
export function orNote<T>({ journal, loops }: NightRun, what: string, work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => {
    const text = `${what} failed: ${causeOf(error)}`;
    if (!loops.ended) journal.note(text);
    return undefined;
  });
}
