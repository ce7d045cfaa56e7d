import { ciDueAt, hearCi } from '../domain/ci-watch.js';
import { type Errand, MOVE_ERRAND } from '../domain/errand.js';
import {
  dropFromOrder,
  keyOf,
  type LineUp,
  lineUpOf,
  type Rehearsal,
  rehearsalEvent,
  repairFor,
} from '../domain/rehearsal.js';
import type { Move, Shift } from '../domain/shift.js';
import { NIGHT_JOBS } from '../domain/task.js';
import { dropUnmoved } from '../domain/unmoved.js';
import type { Inbox, Letter } from './inbox.js';
import type { Journal } from './journal.js';
import type { NightInput } from './night.js';
import { causeOf, step } from './steps.js';

type Chore = 'request' | 'look' | 'round' | 'rehearsal' | 'base' | 'ci';

/** What a night does beside its tasks: the user's requests, another look at the world, the rehearsal, and CI. */
export class Upkeep {
  readonly #input: NightInput;
  readonly #shift: Shift;
  readonly #inbox: Inbox;
  readonly #journal: Journal;
  readonly #running = new Set<Chore>();
  readonly #requests: Extract<Letter, { is: 'request' }>[] = [];
  readonly #ended = new Set<string>();
  /** The rehearsal whose base was looked at again. */
  #confirmed: Rehearsal | undefined;

  constructor(input: NightInput, shift: Shift, inbox: Inbox, journal: Journal) {
    this.#input = input;
    this.#shift = shift;
    this.#inbox = inbox;
    this.#journal = journal;
  }

  /** No night stays open just to hear from CI. */
  get busy(): boolean {
    return [...this.#running].some((chore) => chore !== 'ci');
  }

  get roundsLeft(): boolean {
    const { rounds, limit } = this.#shift.state;
    return rounds === true && !limit;
  }

  take(request: Extract<Letter, { is: 'request' }>): void {
    this.#requests.push(request);
  }

  beforeMoves(): void {
    const { state } = this.#shift;
    // A task that finds the base rewritten runs the baseline.
    if (state.stopNow && (this.busy || state.cards.some(({ open }) => open))) this.#endJobs(NIGHT_JOBS);
    // No lever would start, and the round may be waiting hours for the planner.
    else if (state.limit?.hard && this.#running.has('round')) this.#endJobs(`${NIGHT_JOBS}round`);
    const stale = Date.now() - state.lookedAt >= this.#input.rules.staleMs;
    if (stale && !state.paused && !state.limit?.hard && !state.looking) this.#look();
    const next = this.#running.has('request') ? undefined : this.#requests.shift();
    if (next) this.#hear(next);
  }

  /** Says whether that gave the scheduler something new to do. */
  afterMoves(): boolean {
    this.#watchCi();
    const { board, state } = this.#shift;
    const idle = !this.busy && !board.cards.some(({ status }) => status === 'todo' || status === 'running');
    if (this.roundsLeft && idle && !state.paused) this.#round();
    const lineUp = this.busy || this.roundsLeft ? undefined : lineUpOf(board);
    if (!lineUp?.length) return false;
    const rehearsal = state.rehearsal?.key === keyOf(lineUp) ? state.rehearsal : undefined;
    if (rehearsal?.withdrawn) return this.#move(lineUp, rehearsal);
    if (rehearsal?.trouble) return this.#mend(lineUp, rehearsal);
    if (state.stopNow) return false;
    if (rehearsal) this.#confirm(rehearsal);
    else this.#rehearse(lineUp);
    return false;
  }

  wakeAt(): number {
    if (!this.#input.hasPulls || this.#running.has('ci')) return Number.POSITIVE_INFINITY;
    return Math.min(...this.#shift.board.cards.flatMap((card) => ciDueAt(card, Date.now()) ?? []));
  }

  #hear({ id, request }: Extract<Letter, { is: 'request' }>): void {
    const taking = step('Take your request').takeRequest(this.#input.night, id, request);
    this.#run('request', taking, (amendment = {}) => {
      this.#shift.forgive();
      for (const { number } of amendment.errands ?? []) {
        for (const card of this.#shift.board.cards)
          if (card.number === number || card.dependsOn.includes(number))
            card.dropped = card.repairs = card.movedFor = undefined;
      }
      return this.#shift.amend(amendment);
    });
  }

  #look(): void {
    const { state } = this.#shift;
    state.looking = true;
    const looking = step('Look at the repository and backlog again').lookAgain(this.#input.night, `look${Date.now()}`);
    this.#run('look', looking, (amendment = {}) => {
      Object.assign(state, { looking: false, lookedAt: Date.now(), rehearsal: undefined });
      return this.#shift.amend(amendment);
    });
  }

  #endJobs(prefix: string): void {
    if (this.#ended.has(prefix)) return;
    this.#ended.add(prefix);
    step('End its processes')
      .endJobs(this.#input.night, prefix)
      .catch((error) =>
        this.#journal.add({ type: 'note', text: `The night's own jobs could not be ended: ${causeOf(error)}` }),
      );
  }

  #round(): void {
    this.#run('round', step('Next round').nextRound(this.#input.night), (round) => {
      const { added = [], limit } = round ?? {};
      this.#shift.state.rounds = added.length > 0;
      if (limit) this.#shift.reach(limit);
      return this.#shift.amend({ added });
    });
  }

  #rehearse(lineUp: LineUp): void {
    const { board, state } = this.#shift;
    const key = keyOf(lineUp);
    this.#run('rehearsal', step('Rehearse the merge order').rehearse(this.#input.night, key, lineUp), (shown) => {
      state.rehearsal = { key, base: '', result: 'unchecked', ...shown };
      if (shown) this.#journal.add(rehearsalEvent(board, lineUp, state.rehearsal));
      return [];
    });
  }

  #mend(lineUp: LineUp, rehearsal: Rehearsal): boolean {
    const { board } = this.#shift;
    const { trouble } = rehearsal;
    const card = trouble && board.find(trouble.task);
    const mayRepair = this.#shift.mayRunErrands(Date.now());
    if (!trouble || !card || board.cards.some(({ open }) => open) || (card.errands && mayRepair)) return false;
    const repair = mayRepair ? repairFor(board, card, rehearsal, trouble) : undefined;
    if (repair) this.#send(card.number, repair);
    else this.#journal.add(...dropFromOrder(board, card, trouble), rehearsalEvent(board, lineUp, rehearsal));
    return true;
  }

  /** The last reviews run beside the rehearsal, and the base may be rewritten until they are over. */
  #confirm(rehearsal: Rehearsal): void {
    const { state } = this.#shift;
    if (this.#confirmed === rehearsal || !rehearsal.base || state.cards.some(({ open }) => open)) return;
    this.#confirmed = rehearsal;
    const asking = step('Look for a rewritten base').wasRewritten(this.#input.night, rehearsal.base);
    this.#run('base', asking, (rewritten) => {
      if (rewritten) state.rehearsal = undefined;
      return [];
    });
  }

  /** Sends the tasks that hold withdrawn commits to move. Those that are stacked on one follow it. */
  #move(lineUp: LineUp, rehearsal: Rehearsal): boolean {
    const { board } = this.#shift;
    const holding = new Set(rehearsal.withdrawn);
    const cards = board.cards.filter(
      ({ number, dependsOn }) => holding.has(number) && !dependsOn.some((parent) => holding.has(parent)),
    );
    const mayMove = this.#shift.mayRunErrands(Date.now());
    if (board.cards.some(({ open }) => open) || (mayMove && cards.some(({ errands }) => errands))) return false;
    for (const card of cards) {
      if (mayMove && card.movedFor !== rehearsal.base) this.#send(card.number, MOVE_ERRAND);
      else this.#journal.add(...dropUnmoved(board, card), rehearsalEvent(board, lineUp, rehearsal));
      card.movedFor = rehearsal.base;
    }
    return cards.length > 0;
  }

  #watchCi(): void {
    if (this.wakeAt() > Date.now()) return;
    const { board } = this.#shift;
    const due = board.cards.flatMap((card) =>
      card.head && (ciDueAt(card, Date.now()) ?? Number.POSITIVE_INFINITY) <= Date.now()
        ? { number: card.number, head: card.head }
        : [],
    );
    this.#run('ci', step('Ask CI').askCi(this.#input.night, due), (heard = due) => {
      for (const news of heard) {
        const card = board.find(news.number);
        const repair = card && hearCi(card, news, Date.now());
        if (repair) this.#send(news.number, repair);
      }
      return [];
    });
  }

  #send(number: number, errand: Errand): void {
    this.#shift.amend({ errands: [{ number, errand }] });
  }

  /** A chore that fails is noted, and settles with no result. */
  #run<T>(chore: Chore, work: Promise<T>, settle: (result?: T) => Move[]): void {
    this.#running.add(chore);
    const failed = (error: unknown): undefined =>
      void this.#journal.add({ type: 'note', text: `The ${chore} step failed: ${causeOf(error)}` });
    work.catch(failed).then((result) =>
      this.#inbox.letters.push({
        is: 'chore',
        settle: () => {
          this.#running.delete(chore);
          return settle(result);
        },
      }),
    );
  }
}
