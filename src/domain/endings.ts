import type { NightEvent } from './events.js';
import type { NightRecord, TaskRecord } from './record.js';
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

/** What the record is told of a task that the user did themself. `how` says how that is known. */
export const doneByUserEvents = (task: number, how: string): NightEvent[] => [
  { type: 'doneByUser', task },
  { type: 'note', task, text: `Done by you. ${how}` },
];

/** The last events of a night, which end whatever it leaves unfinished. */
export function closingEvents(
  { tasks }: NightRecord,
  set: Pick<NightRecord, 'status' | 'endedBy'>,
  finished: string,
): NightEvent[] {
  const endTask = ({ number, status, step }: TaskRecord): NightEvent[] => {
    if (status === 'todo' || status === 'running')
      return endingEvents(number, { status: 'stopped', note: set.endedBy ?? 'The night ended.' }, finished);
    return step ? [{ type: 'task', task: number, set: { step: null } }] : [];
  };
  const ending = set.status === 'complete' ? 'The night is complete' : 'The night has ended, with work left';
  return [
    ...tasks.flatMap(endTask),
    { type: 'note', text: set.endedBy ? `The night was ended by ${set.endedBy}` : ending },
    { type: 'night', set: { ...set, finished } },
  ];
}
