import type { NightEvent } from './events.js';
import type { Ending } from './task.js';

/** What the record is told when a task ends short of done. */
export function endingEvents(task: number, ending: Ending, finished: string): NightEvent[] {
  const { status } = ending;
  if (ending.status !== 'blocked') {
    const text = `${status === 'skipped' ? 'Skipped' : 'Stopped'}: ${ending.note}`;
    return [
      { type: 'task', task, set: { status, note: ending.note, blockedBy: ending.by, step: null, finished } },
      { type: 'note', task, text },
    ];
  }
  return [
    { type: 'task', task, set: { status, blockedBy: ending.by, step: null, finished } },
    { type: 'blocker', task, blocker: ending.blocker },
    { type: 'note', task, text: `Blocked: ${ending.blocker.symptom}` },
  ];
}
