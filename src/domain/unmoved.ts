import type { Board, Card } from './board.js';
import type { NightEvent } from './events.js';

/** Takes a task that could not be moved off a rewritten base out of the merge order, with all that is stacked on it. */
export function dropUnmoved(board: Board, card: Card): NightEvent[] {
  card.dropped = 'It holds commits that were taken off the default branch.';
  for (const child of board.cards) {
    const parent = board.parentsOf(child).find(({ dropped }) => dropped);
    if (parent && child.status === 'done') child.dropped ??= `It is stacked on task ${parent.number}.`;
  }
  const text = `It is left out of the merge order, so do not merge it. ${card.dropped} To move its own commits off them, run: \`nightshift retry ${card.number}\``;
  return [{ type: 'needsYou', task: card.number, text }];
}
