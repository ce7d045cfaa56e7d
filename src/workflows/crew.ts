import { condition, setCurrentDetails } from '@temporalio/workflow';
import { endingEvents } from '../domain/endings.js';
import { purposeOf } from '../domain/errand.js';
import { loseGuest } from '../domain/guests.js';
import type { NightRecord } from '../domain/record.js';
import type { Move, Shift } from '../domain/shift.js';
import { Alarm } from './alarm.js';
import { briefFor } from './brief.js';
import { Children } from './children.js';
import type { Inbox, Letter } from './inbox.js';
import type { Journal } from './journal.js';
import { livePlan } from './labels.js';
import { haltSignal, parentsSignal, slotSignal } from './messages.js';
import type { NightInput } from './night.js';
import { attend } from './steps.js';
import { Upkeep } from './upkeep.js';

/** Carries out the scheduler's moves, and tells it what comes in. */
export class Crew {
  readonly #input: NightInput;
  readonly #shift: Shift;
  readonly #inbox: Inbox;
  readonly #journal: Journal;
  readonly #children: Children;
  readonly #upkeep: Upkeep;
  readonly #alarm = new Alarm();
  #status: NightRecord['status'] | undefined;

  constructor(input: NightInput, shift: Shift, inbox: Inbox, journal: Journal) {
    this.#input = input;
    this.#shift = shift;
    this.#inbox = inbox;
    this.#journal = journal;
    this.#children = new Children(input.night, (card, outcome) => inbox.letters.push({ is: 'ended', card, outcome }));
    this.#upkeep = new Upkeep(input, shift, inbox, journal);
    for (const card of shift.board.cards) if (card.open) this.#children.adopt(card);
    for (const queue of Object.keys(shift.state.guests)) this.#attend(queue);
  }

  act(): ReturnType<Shift['phase']> {
    for (const letter of this.#inbox.letters.splice(0)) this.#read(letter);
    this.#upkeep.beforeMoves();
    do this.#make(...this.#shift.moves(Date.now()));
    while (this.#upkeep.afterMoves());
    const phase = this.#phase();
    const status = this.#shift.state.paused ? 'paused' : phase === 'waiting' ? 'waiting' : 'running';
    if (status !== this.#status && phase !== 'over')
      this.#journal.add({ type: 'night', set: { status, endedBy: this.#cutShortBy() } });
    this.#status = status;
    setCurrentDetails(livePlan(this.#shift.board.cards));
    return phase;
  }

  async nextChange(): Promise<void> {
    this.#alarm.set(Math.min(this.#shift.wakeAt(Date.now()), this.#upkeep.wakeAt()));
    await condition(() => this.#inbox.letters.length > 0 || this.#alarm.rung);
  }

  /** Waits until nothing is on its way out, and says whether nothing came in meanwhile. */
  async quiet(): Promise<boolean> {
    await condition(() => this.#children.unconfirmed === 0);
    if (this.#upkeep.busy) return false;
    await this.#journal.written();
    return this.#inbox.letters.length === 0;
  }

  /** Says which errands the night ends without. The record keeps them for a retry or the next night. */
  leaveErrands(): void {
    for (const { number: task, status, errands = [] } of this.#shift.board.cards) {
      const left = errands.filter(({ stackOn }) => stackOn === undefined);
      if (status !== 'done' || left.length === 0) continue;
      const text = `The night ended before it got to ${purposeOf(left)}. Run: \`nightshift retry ${task}\``;
      this.#journal.add({ type: 'needsYou', task, text }, { type: 'errands', task, left });
    }
  }

  closing(): Pick<NightRecord, 'status' | 'endedBy'> {
    const { limit, stopped, cards } = this.#shift.state;
    const cutShort = stopped || cards.some(({ status }) => status === 'stopped');
    return {
      status: cutShort ? 'stopped' : 'complete',
      endedBy: cutShort || this.#shift.board.awaitingReview().length > 0 ? limit?.text : undefined,
    };
  }

  #phase(): ReturnType<Shift['phase']> {
    if (this.#upkeep.busy || this.#upkeep.roundsLeft) return 'working';
    const phase = this.#shift.phase(Date.now());
    // An open task holds up the rehearsal, and a night that says it only waits has had that.
    const early = this.#status !== 'waiting' && this.#shift.board.cards.some(({ open }) => open);
    return phase === 'waiting' && early ? 'working' : phase;
  }

  #cutShortBy(): string | undefined {
    const { cards, limit } = this.#shift.state;
    return cards.some(({ status }) => status === 'stopped') ? limit?.text : undefined;
  }

  #read(letter: Letter): void {
    const shift = this.#shift;
    switch (letter.is) {
      case 'stop':
        this.#note(letter.now ? `Stopping now, by ${letter.by}` : 'Stopping: running tasks finish, and no more start');
        shift.state.stopped = true;
        shift.reach({ text: letter.by, hard: true });
        if (letter.now) shift.state.stopNow = letter.by;
        break;
      case 'handOver':
        if (this.#status !== 'waiting') break;
        shift.reach({ text: letter.by, hard: true });
        shift.state.stopNow = letter.by;
        break;
      case 'pause':
      case 'resume':
        shift.state.paused = letter.is === 'pause';
        this.#note(shift.state.paused ? 'Paused: running tasks finish, and no more start' : 'Resumed');
        break;
      case 'skip': {
        const card = shift.board.find(letter.task);
        const move =
          card?.status === 'done' ? undefined : card && shift.end(card, { status: 'skipped', note: 'You skipped it.' });
        if (move) this.#make(move);
        else this.#note(`Skip ignored: ${card ? `task ${card.number} has ended` : `there is no task ${letter.task}`}`);
        break;
      }
      case 'news':
        this.#hear(letter);
        break;
      case 'request':
        this.#upkeep.take(letter);
        break;
      case 'chore':
        this.#make(...letter.settle());
        break;
      case 'join':
        if (!(letter.queue in shift.state.guests)) {
          this.#note(`Worker ${letter.queue} joined, with ${letter.slots} slots`);
          this.#attend(letter.queue);
        }
        shift.state.guests[letter.queue] = letter.slots;
        break;
      case 'gone':
        this.#lose(letter.queue, 'is gone');
        break;
      case 'ended': {
        const { card, outcome } = letter;
        if (!outcome || (card.stranded && outcome.ending?.status === 'stopped')) this.#make(shift.requeue(card));
        else shift.ended(card, outcome, Date.now());
      }
    }
  }

  #lose(queue: string, why: string): void {
    if (!(queue in this.#shift.state.guests)) return;
    this.#note(`Worker ${queue} ${why}, so its tasks are reopened on others`);
    for (const card of loseGuest(this.#shift.state, queue)) this.#children.evict(card);
  }

  #attend(queue: string): void {
    const gone = (): void => void this.#inbox.letters.push({ is: 'gone', queue });
    attend(queue, this.#input.rules.absenceMs).then(gone, gone);
  }

  #hear(letter: Extract<Letter, { is: 'news' }>): void {
    const card = this.#shift.board.find(letter.number);
    if (letter.news === 'limit') {
      // A guest has logins and allowances of its own.
      if (card?.worker && !letter.ofNight) this.#lose(card.worker, `can take no more (${letter.limit.text})`);
      else this.#shift.reach(letter.limit);
    }
    if (!card?.open || card.runs !== letter.run) return;
    if (letter.news === 'wantsSlot') card.open.wantsSlot = true;
    if (letter.news !== 'freesSlot') return;
    card.open.slot = undefined;
    card.head = letter.head ?? card.head;
    if (letter.shared) card.shared = card.head;
  }

  #make(...moves: (Move | undefined)[]): void {
    for (const move of moves) if (move) this.#makeOne(move);
  }

  #makeOne(move: Move): void {
    const { card } = move;
    if (move.move === 'start') this.#children.start(card, briefFor(this.#input, this.#shift.board, move));
    else if (move.move === 'reopen') this.#journal.add({ type: 'reopened', task: card.number });
    else if (move.move === 'grant') this.#children.signal(card, slotSignal, move.slot);
    else if (move.move === 'tellParents')
      this.#children.signal(card, parentsSignal, this.#shift.board.parentHeads(card));
    else if (move.move === 'halt') this.#children.signal(card, haltSignal, move.ending);
    else this.#journal.add(...endingEvents(card.number, move.ending, new Date().toISOString()));
  }

  #note(text: string): void {
    this.#journal.add({ type: 'note', text });
  }
}
