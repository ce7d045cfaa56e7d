import type { Card } from '../../src/domain/board.js';
import { clockFor, rulesFor } from '../../src/domain/rules.js';
import { choicesSchema, settingsSchema } from '../../src/domain/settings.js';
import { Shift } from '../../src/domain/shift.js';
import { newShift } from '../../src/domain/shift-state.js';
import type { Backlog } from './backlog.js';

/** The seconds that the night's own scheduler needs when nothing but agents and checks takes time. */
export function floorOf({ tasks, review, check, parallel }: Backlog): number {
  const cards = tasks.map(({ dependsOn }, index): Card => {
    const number = index + 1;
    return { number, slug: `task-${number}`, title: '', dependsOn, status: 'todo', runs: 0, parents: [] };
  });
  const [settings, choices] = [settingsSchema.parse({ parallel }), choicesSchema.parse({})];
  const rules = rulesFor(settings, choices, clockFor(settings, choices, 0));
  const shift = new Shift({ ...newShift(0), cards }, rules);
  const agenda: { at: number; act: () => void }[] = [];
  const challenged = new Set<Card>();
  let now = Math.max(review, check);
  let rehearsed = 0;

  const release = (card: Card): void => {
    card.head = card.slug;
    if (card.open) card.open.slot = undefined;
    rehearsed = now + check;
    agenda.push({ at: now + review, act: () => void challenged.add(card) });
  };
  for (;;) {
    for (const card of cards.filter((card) => card.open && challenged.has(card))) {
      if (!shift.board.parentsFinal(card)) continue;
      const progress = { head: card.slug, done: true, challenged: true, decisions: [], settled: [], standing: [] };
      shift.ended(card, { progress, parents: shift.board.parentHeads(card) }, now * 1000);
    }
    for (const { move, card } of shift.moves(now * 1000)) {
      const ms = (tasks[card.number - 1]?.implement ?? 0) + Math.max(review, check);
      if (move === 'start') agenda.push({ at: now + ms, act: () => release(card) });
    }
    const next = agenda.sort((a, b) => a.at - b.at).shift();
    if (!next) return Math.max(now, rehearsed);
    now = next.at;
    next.act();
  }
}
