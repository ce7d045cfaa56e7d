import { MOVE_FOLLOW_UP } from '../../domain/follow-up.js';
import {
  dropFromOrder,
  dropUnmoved,
  keyOf,
  type LineUp,
  lineUpOf,
  type Rehearsal,
  rehearsalEvent,
  repairFor,
  type Trouble,
} from '../../domain/rehearsal.js';
import type { TaskState } from '../../domain/task-graph.js';
import { step } from '../steps.js';
import type { NightRun } from './run.js';
import { orNote } from './upkeep.js';

/** Merges the night's branches in order once all are built, and has those that do not fit repaired or dropped. */
export async function rehearseWhenBuilt(night: NightRun): Promise<void> {
  for await (const act of night.loops.whenever(() => nextAct(night))) await act();
}

function nextAct(night: NightRun): (() => Promise<void> | void) | undefined {
  const { scheduler, loops } = night;
  const { state, graph } = scheduler;
  const lineUp = loops.busy || scheduler.hasRoundsLeft ? undefined : lineUpOf(graph);
  if (!lineUp?.length) return undefined;
  const { rehearsal } = state;
  if (rehearsal?.key !== keyOf(lineUp)) return state.stopNow ? undefined : () => rehearse(night, lineUp);
  if (graph.tasks.some(({ open }) => open)) return undefined;

  const mayRepair = scheduler.mayRunFollowUps(Date.now());
  const awaitsRepair = ({ followUps }: TaskState): boolean => mayRepair && followUps !== undefined;
  const { withdrawn, trouble } = rehearsal;
  if (withdrawn) {
    // Those that are stacked on one of these follow it.
    const lowest = graph.tasks.filter(
      ({ number, dependsOn }) => withdrawn.includes(number) && !dependsOn.some((parent) => withdrawn.includes(parent)),
    );
    return lowest.length === 0 || lowest.some(awaitsRepair) ? undefined : () => move(night, lineUp, rehearsal, lowest);
  }
  if (trouble) {
    const task = graph.find(trouble.task);
    return !task || awaitsRepair(task) ? undefined : () => repair(night, lineUp, rehearsal, task, trouble);
  }
  return state.stopNow || rehearsal.confirmed || !rehearsal.base ? undefined : () => confirm(night, rehearsal);
}

async function rehearse(night: NightRun, lineUp: LineUp): Promise<void> {
  const { input, scheduler, journal } = night;
  const key = keyOf(lineUp);
  const shown = await orNote(
    night,
    'The rehearsal',
    step('Rehearse the merge order').rehearse(input.night, key, lineUp),
  );
  scheduler.state.rehearsal = { key, base: '', result: 'unchecked', ...shown };
  if (shown) journal.add(rehearsalEvent(scheduler.graph, lineUp, scheduler.state.rehearsal));
}

function repair(night: NightRun, lineUp: LineUp, rehearsal: Rehearsal, task: TaskState, trouble: Trouble): void {
  const { scheduler, journal } = night;
  const { graph } = scheduler;
  const followUp = scheduler.mayRunFollowUps(Date.now()) && repairFor(graph, task, rehearsal, trouble);
  if (followUp) scheduler.send(task.number, followUp);
  else journal.add(...dropFromOrder(graph, task, trouble), rehearsalEvent(graph, lineUp, rehearsal));
}

/** Sends tasks to move off commits that were taken off the base. */
function move({ scheduler, journal }: NightRun, lineUp: LineUp, rehearsal: Rehearsal, tasks: TaskState[]): void {
  const { graph } = scheduler;
  for (const task of tasks) {
    if (scheduler.mayRunFollowUps(Date.now()) && task.movedFor !== rehearsal.base)
      scheduler.send(task.number, MOVE_FOLLOW_UP);
    else journal.add(...dropUnmoved(graph, task), rehearsalEvent(graph, lineUp, rehearsal));
    task.movedFor = rehearsal.base;
  }
}

/** The last reviews run beside the rehearsal, and the base may be rewritten until they are over. */
async function confirm(night: NightRun, rehearsal: Rehearsal): Promise<void> {
  const label = 'Look for a rewritten base';
  rehearsal.confirmed = true;
  if (await orNote(night, label, step(label).wasRewritten(night.input.night, rehearsal.base)))
    night.scheduler.state.rehearsal = undefined;
}
