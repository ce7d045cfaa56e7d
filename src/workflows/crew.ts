import { condition, setCurrentDetails, workflowInfo } from '@temporalio/workflow';
import type { Card } from '../domain/board.js';
import { endingEvents } from '../domain/endings.js';
import type { NightRecord } from '../domain/record.js';
import type { Move, Shift } from '../domain/shift.js';
import type { Ending, TaskBrief } from '../domain/task.js';
import { Children, labelOf } from './children.js';
import type { Inbox, Letter } from './inbox.js';
import type { Journal } from './journal.js';
import { haltSignal, parentsSignal, slotSignal } from './messages.js';
import type { NightInput } from './night.js';

const MOST_ROWS = 100;
const HANDED_OVER = 'the next night, which took over its reviews';

/** Carries out the scheduler's moves, and tells it what comes in. */
export class Crew {
  readonly #input: NightInput;
  readonly #shift: Shift;
  readonly #inbox: Inbox;
  readonly #journal: Journal;
  readonly #children: Children;
  #status: NightRecord['status'] | undefined;

  constructor(input: NightInput, shift: Shift, inbox: Inbox, journal: Journal) {
    this.#input = input;
    this.#shift = shift;
    this.#inbox = inbox;
    this.#journal = journal;
    this.#children = new Children(input.night, (card, outcome) => inbox.letters.push({ is: 'ended', card, outcome }));
    for (const card of shift.board.cards) if (card.open) this.#children.adopt(card);
  }

  act(): ReturnType<Shift['phase']> {
    for (const letter of this.#inbox.letters.splice(0)) this.#read(letter);
    for (const move of this.#shift.moves(Date.now())) this.#make(move);
    const phase = this.#shift.phase();
    const status = this.#shift.state.paused ? 'paused' : phase === 'waiting' ? 'waiting' : 'running';
    if (status !== this.#status && phase !== 'over')
      this.#journal.add({ type: 'night', set: { status, endedBy: this.#cutShortBy() } });
    this.#status = status;
    setCurrentDetails(livePlan(this.#shift.board.cards));
    return phase;
  }

  async nextChange(): Promise<void> {
    const wait = this.#shift.wakeAt(Date.now()) - Date.now();
    const hasMail = (): boolean => this.#inbox.letters.length > 0;
    await (Number.isFinite(wait) ? condition(hasMail, wait) : condition(hasMail));
  }

  /** Waits until nothing is on its way out, and says whether nothing came in meanwhile. */
  async quiet(): Promise<boolean> {
    await condition(() => this.#children.unconfirmed === 0);
    await this.#journal.written();
    return this.#inbox.letters.length === 0;
  }

  closing(): Pick<NightRecord, 'status' | 'endedBy'> {
    const { limit, stopped, cards } = this.#shift.state;
    const cutShort = stopped || cards.some(({ status }) => status === 'stopped');
    return {
      status: cutShort ? 'stopped' : 'complete',
      endedBy: cutShort || this.#shift.board.awaitingReview().length > 0 ? limit?.text : undefined,
    };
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
        if (shift.phase() !== 'waiting') break;
        shift.reach({ text: HANDED_OVER, hard: true });
        shift.state.stopNow = HANDED_OVER;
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
      case 'ended':
        shift.ended(letter.card, letter.outcome, Date.now());
    }
  }

  #hear(letter: Extract<Letter, { is: 'news' }>): void {
    const card = this.#shift.board.find(letter.number);
    if (letter.news === 'limit') this.#shift.reach(letter.limit);
    if (!card?.open || card.runs !== letter.run) return;
    if (letter.news === 'wantsSlot') card.open.wantsSlot = true;
    if (letter.news !== 'freesSlot') return;
    card.open.slot = undefined;
    card.head = letter.head ?? card.head;
  }

  #make(move: Move): void {
    const { card } = move;
    if (move.move === 'start') this.#children.start(card, this.#briefFor(card, move.slot, move.ending));
    else if (move.move === 'grant') this.#children.signal(card, slotSignal, move.slot);
    else if (move.move === 'tellParents')
      this.#children.signal(card, parentsSignal, this.#shift.board.parentHeads(card));
    else if (move.move === 'halt') this.#children.signal(card, haltSignal, move.ending);
    else this.#journal.add(...endingEvents(card.number, move.ending, new Date().toISOString()));
  }

  #briefFor(card: Card, slot: number, ending: Ending | undefined): TaskBrief {
    const { night, rules } = this.#input;
    const { board } = this.#shift;
    return {
      night,
      nightWorkflowId: workflowInfo().workflowId,
      // Late reviews go on past the night's end.
      rules: card.status === 'done' ? { ...rules, endsAt: rules.endsAt + rules.waitingMs } : rules,
      number: card.number,
      title: card.title,
      kind: card.kind,
      run: card.runs,
      slot,
      parents: board.parentHeads(card),
      parentsFinal: board.parentsFinal(card),
      resume: card.progress,
      ending,
    };
  }

  #note(text: string): void {
    this.#journal.add({ type: 'note', text });
  }
}

function livePlan(cards: Card[]): string {
  const rows = cards.slice(0, MOST_ROWS).map((card) => {
    const after = card.dependsOn.length > 0 ? `, after ${card.dependsOn.join(' and ')}` : '';
    return `- Task ${labelOf(card)}: **${card.status}**${after}${card.progress?.pending ? ', reviews pending' : ''}`;
  });
  return [...rows, ...(cards.length > MOST_ROWS ? [`- and ${cards.length - MOST_ROWS} more`] : [])].join('\n');
}
