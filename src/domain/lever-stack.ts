import type { Card } from './board.js';

/** Puts each unfinished lever on top of the last one before it that was kept. */
export function stackLevers(cards: Card[]): void {
  let top: number[] = [];
  for (const card of cards) {
    if (card.kind !== 'lever') continue;
    if (card.status === 'done') top = [card.number];
    else card.dependsOn = top;
  }
}

/** Levers are built side by side, but join the stack in order. */
export const awaitsLevers = (cards: Card[], card: Card): boolean =>
  card.kind === 'lever' &&
  card.status !== 'done' &&
  cards
    .slice(0, cards.indexOf(card))
    .some(({ kind, status }) => kind === 'lever' && (status === 'todo' || status === 'running'));
