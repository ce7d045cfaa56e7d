import type { Card } from './board.js';
import type { ShiftState } from './shift-state.js';

/** Forgets a guest that is gone, and gives the cards whose workflows still wait on it. */
export function loseGuest({ guests, cards }: ShiftState, worker: string): Card[] {
  delete guests[worker];
  const held = cards.filter((card) => card.worker === worker);
  for (const card of held) strand(card);
  return held.filter(({ open }) => open);
}

/** Only what origin has is left of a gone worker's task. */
export function strand(card: Card): void {
  card.stranded = true;
  if (card.open) return;
  Object.assign(card, { worker: undefined, shared: undefined });
  if (card.status !== 'done') Object.assign(card, { progress: undefined, head: undefined });
}
