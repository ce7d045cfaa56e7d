import type { Board, Card } from './board.js';
import type { Errand } from './errand.js';
import type { NightEvent } from './events.js';
import type { CheckRun } from './evidence.js';
import { digest } from './names.js';

export interface Trouble {
  task: number;
  with: number | 'base';
  kind: 'conflict' | 'checks';
  /** One line. */
  detail: string;
  /** The useful part of the checks' output. */
  output?: string;
}

export type LineUp = { number: number; head: string }[];

/** What merging a line-up onto the default branch showed. */
export interface Rehearsal {
  /** Names the line-up. */
  key: string;
  base: string;
  result: 'green' | 'red' | 'unchecked';
  /** The checks on the merged result, when it is green. */
  runs?: CheckRun[];
  trouble?: Trouble;
  /** Tasks that hold commits which were taken off the base. Nothing was merged or checked then. */
  withdrawn?: number[];
}

const MOST_REPAIRS = 5;

export const keyOf = (lineUp: LineUp): string => digest(lineUp.map(({ head }) => head).join());

/** The heads to rehearse, once no task has units left to build. Last reviews may still be running. */
export function lineUpOf(board: Board): LineUp | undefined {
  const unready = (card: Card): boolean =>
    card.status === 'todo' ||
    (card.status === 'running' && (card.head === undefined || !board.reaches(card, undefined))) ||
    (card.status === 'done' && card.open !== undefined);
  if (board.cards.some(unready)) return undefined;
  return board.cards.flatMap(({ number, status, head, dropped }) =>
    head && !dropped && (status === 'done' || status === 'running') ? { number, head } : [],
  );
}

/** The repair for a trouble, unless it was tried. */
export function repairFor(board: Board, card: Card, { base }: Rehearsal, trouble: Trouble): Errand | undefined {
  const tried = card.repairs ?? [];
  if (tried.includes(trouble.with) || tried.length >= MOST_REPAIRS) return undefined;
  card.repairs = [...tried, trouble.with];
  const why = `${trouble.kind === 'conflict' ? 'a conflict' : 'failing checks'} with ${otherOf(trouble)}`;
  return trouble.with === 'base' ? { why, merge: base } : { why, stackOn: topOf(board, trouble.with, card) };
}

/** The last task before `card` that holds `partner`. Where many change one spot, each then needs one repair. */
function topOf(board: Board, partner: number, card: Card): number {
  const holding = [partner];
  for (const other of board.cards.slice(0, board.cards.indexOf(card))) {
    const repaired = other.status === 'done' && other.repairs && !other.dropped;
    if (repaired && other.dependsOn.some((parent) => holding.includes(parent))) holding.push(other.number);
  }
  return holding.at(-1) ?? partner;
}

/** Takes a task out of the merge order, with all that is stacked on it. */
export function dropFromOrder(board: Board, card: Card, trouble: Trouble): NightEvent[] {
  const clash = trouble.kind === 'conflict' ? 'It conflicts with' : 'The checks fail when it is merged with';
  card.dropped = `${clash} ${otherOf(trouble)}. ${trouble.detail}`.trim();
  for (const child of board.cards) {
    const parent = board.parentsOf(child).find(({ dropped }) => dropped);
    if (parent && child.status === 'done') child.dropped ??= `It is stacked on task ${parent.number}.`;
  }
  const text = `It is left out of the merge order. ${card.dropped} Resolve that on its branch, or run: \`nightshift retry ${card.number}\``;
  return [{ type: 'needsYou', task: card.number, text }];
}

export function rehearsalEvent(board: Board, lineUp: LineUp, { base, result, runs }: Rehearsal): NightEvent {
  const rehearsal = {
    base,
    result,
    runs,
    order: lineUp.map(({ number }) => number),
    heads: Object.fromEntries(lineUp.map(({ number, head }) => [number, head])),
    dropped: board.cards.flatMap(({ number, dropped }) => (dropped ? { task: number, why: dropped } : [])),
  };
  return { type: 'night', set: { rehearsal } };
}

const otherOf = (trouble: Trouble): string => (trouble.with === 'base' ? 'the default branch' : `task ${trouble.with}`);
