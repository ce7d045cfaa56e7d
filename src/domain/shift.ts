import { Board, type Card, runsOn } from './board.js';
import { catchUps, learnOfReviewer } from './catch-up.js';
import { limitsOfTime } from './clock.js';
import type { Errand } from './errand.js';
import { strand } from './guests.js';
import { stackLevers } from './lever-stack.js';
import type { ShiftState } from './shift-state.js';
import type { Ending, Limit, Rules, TaskOutcome } from './task.js';

/** What a request of the user's, or another look at the world, changes. */
export interface Amendment {
  added?: Card[];
  /** Tasks whose work has merged or was turned down. */
  settled?: number[];
  dropped?: { number: number; note: string }[];
  errands?: { number: number; errand: Errand }[];
}

export type Move =
  | { move: 'start'; card: Card; slot: number; stranded?: boolean; ending?: Ending }
  | { move: 'reopen'; card: Card }
  | { move: 'grant'; card: Card; slot: number }
  | { move: 'tellParents'; card: Card }
  | { move: 'halt'; card: Card; ending: Ending }
  | { move: 'close'; card: Card; ending: Ending };

const MANY_CARDS = 100;

/** The scheduler: decides what a night does next. It does nothing itself. */
export class Shift {
  readonly board: Board;
  readonly state: ShiftState;
  readonly #rules: Rules;

  constructor(state: ShiftState, rules: Rules) {
    this.state = state;
    this.#rules = rules;
    this.board = new Board(state.cards);
  }

  /** Everything that can be done now. The state already shows each move as made. */
  moves(now: number): Move[] {
    for (const limit of limitsOfTime(this.#rules, this.state.durations, now)) this.reach(limit);
    stackLevers(this.board.cards);
    const moves: Move[] = [];
    const made = (move: Move | undefined): boolean => move !== undefined && moves.push(move) > 0;
    for (const card of this.board.cards) {
      made(this.#reopen(card));
      made(this.#steer(card, now));
    }
    const workers = [[undefined, this.#rules.parallel], ...Object.entries(this.state.guests)] as const;
    // One slot of each worker in turn, so that a short backlog is spread too.
    for (let more = !this.state.looking; more; )
      more = workers.filter(([worker, slots]) => made(this.#fillSlot(worker, slots, now))).length > 0;
    return moves;
  }

  amend({ added = [], settled = [], dropped = [], errands = [] }: Amendment): Move[] {
    this.board.change(added, settled);
    for (const { number, errand } of errands) {
      const card = this.board.find(number);
      if (card) card.errands = [...(card.errands ?? []), errand];
    }
    return dropped.flatMap(({ number, note }) => {
      const card = this.board.find(number);
      return (card && card.status !== 'done' && this.end(card, { status: 'skipped', note })) || [];
    });
  }

  /** The user has stepped in, which outweighs a run of bad luck. Limits that still hold come back by themselves. */
  forgive(): void {
    this.state.blockedInARow = 0;
    if (!this.state.limit?.hard) this.state.limit = undefined;
  }

  /** Puts back a task whose workflow was ended with its worker. */
  requeue(card: Card): Move | undefined {
    const { halted, errands } = card.open ?? {};
    card.open = undefined;
    strand(card);
    if (errands) card.errands = [...errands, ...(card.errands ?? [])];
    if (card.status === 'done') return undefined;
    card.status = 'todo';
    return halted ? this.end(card, halted) : { move: 'reopen', card };
  }

  mayRunErrands(now: number): boolean {
    return !this.state.limit?.hard && now < this.#rules.endsAt;
  }

  /** Ends one task early, unless it has ended. */
  end(card: Card, ending: Ending): Move | undefined {
    if (card.open) {
      if (card.open.halted) return undefined;
      Object.assign(card.open, { halted: ending, wantsSlot: false });
      return { move: 'halt', card, ending };
    }
    if (card.status !== 'todo') return undefined;
    Object.assign(card, { status: ending.status, byParent: ending.by === 'parent' });
    return { move: 'close', card, ending };
  }

  ended(card: Card, { ending, progress, parents, unchanged, sleptMs = 0 }: TaskOutcome, now: number): void {
    const { state } = this;
    const followUp = card.status === 'done';
    if (!followUp && !ending) state.durations.push(now - (card.open?.since ?? now) - sleptMs);
    const caughtUp = followUp && card.progress?.pending !== undefined;
    const unstacked = unchanged ? (card.open?.errands ?? []).map(({ stackOn }) => stackOn) : [];
    card.dependsOn = card.dependsOn.filter((parent) => !unstacked.includes(parent));
    Object.assign(card, { status: ending?.status ?? 'done', byParent: ending?.by === 'parent', open: undefined });
    Object.assign(card, { progress, parents, head: ending ? undefined : progress?.head });
    // The whole state must fit in one payload when the night continues as new.
    if (progress && this.board.cards.length > MANY_CARDS)
      progress.decisions = progress.decisions.slice(-2).map((line) => line.slice(0, 100));
    if (card.stranded) strand(card);
    if (!ending) learnOfReviewer(state, progress?.pending, { caughtUp, now, retryMs: this.#rules.retryMs });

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
  phase(now: number): 'working' | 'waiting' | 'over' {
    const { cards } = this.board;
    if (cards.some(({ status }) => status === 'todo' || status === 'running')) return 'working';
    const errands = this.mayRunErrands(now) && this.board.withErrands().length > 0;
    if (errands || cards.some(({ open }) => open?.errands)) return 'working';
    const mayGoOn = !this.state.limit?.hard;
    if (mayGoOn && this.board.awaitingReview().length > 0) return 'waiting';
    return cards.some(({ open }) => open) || (mayGoOn && this.board.stale().length > 0) ? 'working' : 'over';
  }

  /** The next time at which the clock alone changes something. */
  wakeAt(now: number): number {
    const { endsAt, waitingMs, windows } = this.#rules;
    const times = [endsAt, endsAt + waitingMs, this.state.reviewerAt, ...windows.flat()];
    return Math.min(...times.filter((time) => time > now));
  }

  #reopen(card: Card): Move | undefined {
    if (card.open || card.status === 'done' || card.status === 'todo') return undefined;
    if (!card.errands && !(card.byParent && !this.board.fateOf(card))) return undefined;
    Object.assign(card, { status: 'todo', byParent: false, errands: undefined });
    return { move: 'reopen', card };
  }

  #steer(card: Card, now: number): Move | undefined {
    if (!card.open && card.status !== 'todo') return undefined;
    const { limit, stopped, stopNow } = this.state;
    const building = card.status === 'running' || card.open?.errands;
    const timeUp = building && now >= this.#rules.endsAt ? this.#rules.endsBy : undefined;
    // A guest's ledger does not see what the others spend.
    const spent = card.worker && limit?.hard && !stopped ? limit.text : undefined;
    const note = card.open ? (stopNow ?? timeUp ?? spent) : limit?.text;
    const ending = this.board.fateOf(card) ?? (note === undefined ? undefined : { status: 'stopped' as const, note });
    if (ending) return this.end(card, ending);
    if (!card.open || card.open.toldParents || !this.board.parentsFinal(card)) return undefined;
    card.open.toldParents = true;
    return { move: 'tellParents', card };
  }

  #fillSlot(worker: string | undefined, slots: number, now: number): Move | undefined {
    const slot = this.board.freeSlot(worker, slots);
    if (slot === undefined) return undefined;
    const fixing = this.board.nextForFix(worker);
    if (fixing?.open) {
      Object.assign(fixing.open, { slot, wantsSlot: false });
      return { move: 'grant', card: fixing, slot };
    }
    if (this.state.paused || this.state.limit?.hard) return undefined;
    const mayStart = !this.state.limit && this.#rules.windows.some(([from, to]) => from <= now && now < to);
    const withErrands = this.mayRunErrands(now) ? this.board.withErrands() : [];
    const followUps = [...catchUps(this.state, this.board, now), ...this.board.stale(), ...withErrands];
    const card =
      followUps.find((card) => runsOn(card, worker)) ?? (mayStart ? this.board.nextReady(worker) : undefined);
    if (!card) return undefined;
    const { stranded } = card;
    const errands = withErrands.includes(card) ? card.errands : undefined;
    for (const { stackOn } of errands ?? []) {
      if (stackOn === undefined || card.dependsOn.includes(stackOn)) continue;
      card.dependsOn = [...card.dependsOn, stackOn];
    }
    if (errands || card.status === 'todo') card.errands = undefined;
    Object.assign(card, { runs: card.runs + 1, worker, stranded: false });
    card.open = { since: now, slot, toldParents: this.board.parentsFinal(card), errands };
    if (card.status === 'todo') card.status = 'running';
    return { move: 'start', card, slot, stranded, ending: this.board.fateOf(card) };
  }
}
