import { workflowInfo } from '@temporalio/workflow';
import type { Board } from '../domain/board.js';
import type { Move } from '../domain/shift.js';
import type { TaskBrief } from '../domain/task.js';
import type { NightInput } from './night.js';

export function briefFor(
  { night, rules }: NightInput,
  board: Board,
  { card, slot, stranded, ending }: Extract<Move, { move: 'start' }>,
): TaskBrief {
  const errands = card.open?.errands ?? [];
  const onlyReviews = card.status === 'done' && errands.length === 0;
  return {
    night,
    nightWorkflowId: workflowInfo().workflowId,
    // Late reviews go on past the night's end.
    rules: onlyReviews ? { ...rules, endsAt: rules.endsAt + rules.waitingMs } : rules,
    number: card.number,
    title: card.title,
    kind: card.kind,
    run: card.runs,
    slot,
    worker: card.worker,
    stranded,
    dependsOn: board.parentsOf(card).map(({ number }) => number),
    parents: board.parentHeads(card),
    parentsFinal: board.parentsFinal(card),
    resume: card.progress,
    errands,
    ending,
  };
}
