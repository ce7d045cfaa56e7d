import { Board, type Card } from './board.js';
import type { Ending, Limit, Rules, TaskOutcome } from './task.js';

/** All that a night remembers between its decisions. Plain data, so that it survives continue-as-new. */
export interface ShiftState {
  cards: Card[];
  paused: boolean;
  /** Why no more tasks start. After a `hard` one the night waits for no reviews either. */
  limit?: Limit;
  /** The user asked for the stop. */
  stopped?: boolean;
  /** Set when running tasks are to be ended too. */
  stopNow?: string;
  blockedInARow: number;
  /** How long tonight's finished tasks took. */
  durations: number[];
  /** When the reviewer may be asked again; 0 once it has answered. */
  reviewerAt: number;
  /** Catch-ups in a row that found it still away. */
  misses: number;
}

export type Move =
  | { move: 'start'; card: Card; slot: number; ending?: Ending }
  | { move: 'grant'; card: Card; slot: number }
  | { move: 'tellParents'; card: Card }
  | { move: 'halt'; card: Card; ending: Ending }
  | { move: 'close'; card: Card; ending: Ending };

const LONGEST_BACKOFF_MS = 3_600_000;

export const newShift = (): ShiftState => ({
  cards: [],
  paused: false,
  blockedInARow: 0,
  durations: [],
  reviewerAt: 0,
  misses: 0,
});

/** The scheduler: decides what a night does next. It does nothing itself. */
export class Shift {
  readonly board: Board;
  readonly state: ShiftState;
  readonly #rules: Rules;

  constructor(state: ShiftState, rules: Rules) {
    this.state = state;
    this.#rules = rules;
    this.board = new Board(state.cards, rules.parallel);
  }

  /** Everything that can be done now. The state already shows each move as made. */
  moves(now: number): Move[] {
    this.#watchTheClock(now);
    const moves = this.board.cards.flatMap((card) => this.#steer(card, now) ?? []);
    for (let move = this.#fillSlot(now); move; move = this.#fillSlot(now)) moves.push(move);
    return moves;
  }

  /** Ends one task early, unless it has ended. */
  end(card: Card, ending: Ending): Move | undefined {
    if (card.open) {
      if (card.open.halted) return undefined;
      Object.assign(card.open, { halted: true, wantsSlot: false });
      return { move: 'halt', card, ending };
    }
    if (card.status !== 'todo') return undefined;
    card.status = ending.status;
    return { move: 'close', card, ending };
  }

  ended(card: Card, { ending, progress, parents }: TaskOutcome, now: number): void {
    const { state } = this;
    const followUp = card.status === 'done';
    if (!followUp && !ending) state.durations.push(now - (card.open?.since ?? now));
    const caughtUp = followUp && card.progress?.pending !== undefined;
    Object.assign(card, { status: ending?.status ?? 'done', open: undefined, progress, parents, head: progress?.head });

    if (progress?.pending && !ending) {
      state.misses += caughtUp ? 1 : 0;
      const backoff = caughtUp ? Math.min(this.#rules.retryMs * 2 ** (state.misses - 1), LONGEST_BACKOFF_MS) : 0;
      const named = Date.parse(progress.pending.retryAt);
      state.reviewerAt = Math.max(state.reviewerAt, named, progress.pending.named ? 0 : now + backoff);
    } else if (!ending && (caughtUp || state.reviewerAt <= now)) Object.assign(state, { reviewerAt: 0, misses: 0 });

    if (followUp) return;
    if (!ending) state.blockedInARow = 0;
    if (ending?.status === 'blocked' && ending.by === 'work' && ++state.blockedInARow >= this.#rules.blockedInARow) {
      this.reach({ text: `limits.blockedInARow: ${state.blockedInARow} tasks in a row ended blocked`, hard: false });
    }
  }

  reach(limit: Limit): void {
    if (!this.state.limit || (limit.hard && !this.state.limit.hard)) this.state.limit = limit;
  }

  /** `waiting` when only reviews are left; `over` when nothing is. */
  phase(): 'working' | 'waiting' | 'over' {
    const { cards } = this.board;
    if (cards.some(({ status }) => status === 'todo' || status === 'running')) return 'working';
    const mayGoOn = !this.state.limit?.hard;
    if (mayGoOn && this.board.awaitingReview().length > 0) return 'waiting';
    return cards.some(({ open }) => open) || (mayGoOn && this.board.nextStale()) ? 'working' : 'over';
  }

  /** The next time at which the clock alone changes something. */
  wakeAt(now: number): number {
    const { endsAt, waitingMs, windows } = this.#rules;
    const times = [endsAt, endsAt + waitingMs, this.state.reviewerAt, ...windows.flat()];
    return Math.min(...times.filter((time) => time > now));
  }

  #watchTheClock(now: number): void {
    const { endsAt, endsBy, waitingMs, windows } = this.#rules;
    if (now >= endsAt + waitingMs) this.reach({ text: 'limits.waiting: the reviewer did not come back', hard: true });
    if (now >= endsAt) this.reach({ text: endsBy, hard: false });
    if (windows.every(([, to]) => to <= now))
      this.reach({ text: 'limits.hours: the off-peak hours are over', hard: false });
    const { durations } = this.state;
    const median = durations.toSorted((a, b) => a - b)[Math.floor(durations.length / 2)] ?? 0;
    if (endsAt - now < median) this.reach({ text: `${endsBy}, with less time left than a task takes`, hard: false });
  }

  #steer(card: Card, now: number): Move | undefined {
    const { limit, stopNow } = this.state;
    const timeUp = card.status === 'running' && now >= this.#rules.endsAt ? this.#rules.endsBy : undefined;
    const note = card.open ? (stopNow ?? timeUp) : limit?.text;
    const ending = this.board.fateOf(card) ?? (note === undefined ? undefined : { status: 'stopped' as const, note });
    if (ending) return this.end(card, ending);
    if (!card.open || card.open.toldParents || !this.board.parentsFinal(card)) return undefined;
    card.open.toldParents = true;
    return { move: 'tellParents', card };
  }

  #fillSlot(now: number): Move | undefined {
    const slot = this.board.freeSlot();
    if (slot === undefined) return undefined;
    const fixing = this.board.nextForFix();
    if (fixing?.open) {
      Object.assign(fixing.open, { slot, wantsSlot: false });
      return { move: 'grant', card: fixing, slot };
    }
    if (this.state.paused || this.state.limit?.hard) return undefined;
    const mayStart = !this.state.limit && this.#rules.windows.some(([from, to]) => from <= now && now < to);
    const card = this.#nextCatchUp(now) ?? this.board.nextStale() ?? (mayStart ? this.board.nextReady() : undefined);
    if (!card) return undefined;
    card.runs++;
    card.open = { since: now, slot, toldParents: this.board.parentsFinal(card) };
    if (card.status === 'todo') card.status = 'running';
    return { move: 'start', card, slot, ending: this.board.fateOf(card) };
  }

  // The oldest asks alone until the reviewer has answered; then all the others follow.
  #nextCatchUp(now: number): Card | undefined {
    const { reviewerAt } = this.state;
    const waiting = this.board.awaitingReview();
    if (reviewerAt > now || (reviewerAt > 0 && waiting.some(({ open }) => open))) return undefined;
    const since = ({ progress }: Card): string => progress?.pending?.since ?? '';
    return waiting.filter(({ open }) => !open).sort((a, b) => since(a).localeCompare(since(b)))[0];
  }
}
