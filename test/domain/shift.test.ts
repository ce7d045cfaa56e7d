import fc from 'fast-check';
import { reference } from '../../bench/support/backlog.js';
import { floorOf } from '../../bench/support/floor.js';
import { loseGuest } from '../../src/domain/guests.js';
import { clockFor, rulesFor } from '../../src/domain/rules.js';
import { choicesSchema, settingsSchema } from '../../src/domain/settings.js';
import { Shift } from '../../src/domain/shift.js';
import { newShift } from '../../src/domain/shift-state.js';

const BLOCKED = { status: 'blocked', by: 'work', blocker: { symptom: '', needs: '', attempts: [] } };
const GUESTS = { a: 1, b: 2 };

const nights = fc.record({
  tasks: fc.array(fc.record({ parents: fc.array(fc.nat(), { maxLength: 2 }), fails: fc.integer({ min: 0, max: 4 }) }), {
    minLength: 1,
    maxLength: 14,
  }),
  parallel: fc.integer({ min: 1, max: 4 }),
  guests: fc.boolean(),
  dice: fc.infiniteStream(fc.nat()),
});

/** Plays the tasks' part, one random step at a time, with the state put through JSON as continue-as-new does. */
function play({ tasks, parallel, guests, dice }, { answering }) {
  const roll = (sides) => dice.next().value % sides;
  const [settings, choices] = [
    settingsSchema.parse({ parallel, limits: { blockedInARow: 99 } }),
    choicesSchema.parse({}),
  ];
  const rules = rulesFor(settings, choices, clockFor(settings, choices, 0));
  const cards = tasks.map(({ parents }, index) => {
    const dependsOn = index === 0 ? [] : [...new Set(parents.map((parent) => (parent % index) + 1))];
    return { number: index + 1, slug: `t${index}`, title: '', dependsOn, status: 'todo', runs: 0, parents: [] };
  });
  let state = { ...newShift(0), cards, guests: guests ? { ...GUESTS } : {} };
  const failing = new Set(cards.filter((_, index) => tasks[index].fails === 0).map(({ number }) => number));

  for (let turn = 0; turn < 2000; turn++) {
    state = JSON.parse(JSON.stringify(state));
    const shift = new Shift(state, rules);
    const { board } = shift;
    for (const { move, card } of shift.moves(1)) {
      if (move === 'start' && card.status === 'running')
        for (const parent of board.parentsOf(card))
          expect([parent.head, board.reaches(parent, card.worker)]).toEqual([parent.slug, true]);
    }
    for (const [worker, slots] of [[undefined, parallel], ...Object.entries(state.guests)]) {
      const held = state.cards.filter((card) => card.open?.slot && card.worker === worker).map(({ open }) => open.slot);
      expect(new Set(held).size).toBe(held.length);
      expect(Math.max(0, ...held)).toBeLessThanOrEqual(slots);
      if (board.nextReady(worker)) expect(held).toHaveLength(slots);
    }

    const answerable = state.cards.filter(({ status, byParent }) => status === 'blocked' && !byParent);
    if (answering && answerable.length > 0 && (shift.phase(1) === 'over' || roll(5) === 0)) {
      failing.delete(answerable[0].number);
      shift.amend({ errands: [{ number: answerable[0].number, errand: { why: 'an answer' } }] });
      continue;
    }
    if (shift.phase(1) === 'over') return { cards: state.cards, failing };
    if (state.guests.a && roll(12) === 0) {
      for (const card of loseGuest(state, 'a')) shift.requeue(card);
      continue;
    }
    const movable = state.cards.filter(({ open }) => open && (open.halted || open.slot || open.toldParents));
    expect(movable).not.toEqual([]);
    const card = movable[roll(movable.length)];
    const progress = { head: card.slug };
    if (card.open.halted) shift.ended(card, { ending: card.open.halted, parents: [] }, 1);
    else if (card.open.slot) Object.assign(card, { head: card.slug, open: { ...card.open, slot: undefined } });
    else if (failing.has(card.number))
      shift.ended(card, { ending: BLOCKED, progress: { head: 'unfinished' }, parents: [] }, 1);
    else shift.ended(card, { progress, parents: board.parentHeads(card) }, 1);
  }
  throw new Error('The night never ended.');
}

test('whatever the order of events, slots hold, none idles, and a failure blocks its dependents and nothing else', () => {
  fc.assert(
    fc.property(nights, (night) => {
      const { cards, failing } = play(night, { answering: false });
      for (const { number, dependsOn, status } of cards) {
        if (dependsOn.some((parent) => failing.has(parent))) failing.add(number);
        expect(status).toBe(failing.has(number) ? 'blocked' : 'done');
      }
    }),
    { seed: 7, numRuns: 150 },
  );
});

test('answering each blocker, at any moment, brings every task to done', () => {
  fc.assert(
    fc.property(nights, (night) => {
      expect(play(night, { answering: true }).cards.filter(({ status }) => status !== 'done')).toEqual([]);
    }),
    { seed: 11, numRuns: 150 },
  );
});

test('the longest chain goes first, so the reference night needs no more than that chain', () => {
  expect(floorOf(reference())).toBe(2 + 3 * 7 + 2);
});
