import type { CiWatch } from './ci-watch.js';
import type { Errand } from './errand.js';
import { awaitsLevers } from './lever-stack.js';
import type { Kind } from './names.js';
import type { TaskStatus } from './record.js';
import type { Ending, Progress } from './task.js';

/** A task as the night sees it. Plain data, so that it survives continue-as-new. */
export interface Card {
  number: number;
  slug: string;
  title: string;
  kind?: Kind;
  dependsOn: number[];
  /** A task that is reopened after it was done stays `done` meanwhile. */
  status: TaskStatus;
  /** It ended only because a parent did, and goes on when that parent does. */
  byParent?: boolean;
  runs: number;
  /** What dependents build on, once its units are reviewed and checked. */
  head?: string;
  progress?: Progress;
  /** The parents' heads that its branch holds. */
  parents: string[];
  /** What it is to be taken up again for. */
  errands?: Errand[];
  /** What the rehearsal has had it repaired against, and why it left the merge order if it did. */
  repairs?: (number | 'base')[];
  /** The commit of a rewritten default branch that it was last sent to move onto. */
  movedFor?: string;
  dropped?: string;
  ci?: CiWatch;
  /** The guest that holds its worktree; absent for the night's own worker. */
  worker?: string;
  /** Its last head that a guest has put on origin. */
  shared?: string;
  /** Its worker is gone, so it goes on from what origin has. */
  stranded?: boolean;
  /** Present while its workflow runs. */
  open?: {
    since: number;
    slot?: number;
    wantsSlot?: boolean;
    toldParents: boolean;
    halted?: Ending;
    errands?: Errand[];
  };
}

/** The task graph. Cards come in plan order, parents first. */
export class Board {
  readonly cards: Card[];
  #byNumber = new Map<number, Card>();
  #byPriority: Card[] = [];

  constructor(cards: Card[]) {
    this.cards = cards;
    this.#index();
  }

  /** Adds cards at the end, and takes out those of tasks that need nothing more. */
  change(added: Card[], removed: number[]): void {
    const gone = new Set(removed);
    const kept = this.cards.filter(({ number, open }) => open || !gone.has(number));
    this.cards.splice(0, this.cards.length, ...kept, ...added.filter(({ number }) => !this.#byNumber.has(number)));
    this.#index();
  }

  find(task: number | string): Card | undefined {
    if (typeof task === 'number') return this.#byNumber.get(task);
    return this.cards.find(({ slug }) => slug === task) ?? this.#byNumber.get(Number(task));
  }

  parentsOf(card: Card): Card[] {
    return card.dependsOn.flatMap((number) => this.#byNumber.get(number) ?? []);
  }

  parentHeads(card: Card): string[] {
    return this.parentsOf(card).flatMap(({ head }) => head ?? []);
  }

  parentsFinal(card: Card): boolean {
    const published = ({ status, open }: Card): boolean => status === 'done' && !open;
    return this.parentsOf(card).every(published) && !awaitsLevers(this.cards, card);
  }

  /** Whether a worker can get at this card's head: commits pass between workers only through origin. */
  reaches(card: Card, worker: string | undefined): boolean {
    return card.worker === worker || !card.open || card.shared === card.head;
  }

  /** The worker's lowest slot that no task holds, from 1. */
  freeSlot(worker: string | undefined, slots: number): number | undefined {
    const taken = new Set<number | undefined>();
    for (const card of this.cards) if (card.open && card.worker === worker) taken.add(card.open.slot);
    return Array.from({ length: slots }, (_, index) => index + 1).find((slot) => !taken.has(slot));
  }

  nextForFix(worker: string | undefined): Card | undefined {
    return this.#byPriority.find((card) => card.open?.wantsSlot && card.worker === worker);
  }

  nextReady(worker: string | undefined): Card | undefined {
    const released = (parent: Card): boolean =>
      parent.head !== undefined &&
      (parent.status === 'running' || parent.status === 'done') &&
      this.reaches(parent, worker);
    return this.#byPriority.find(
      (card) => card.status === 'todo' && runsOn(card, worker) && this.parentsOf(card).every(released),
    );
  }

  /** Published tasks whose parents have moved or failed since. */
  stale(): Card[] {
    return this.cards.filter((card) => {
      if (card.status !== 'done' || card.open || card.dependsOn.length === 0) return false;
      const moved = this.parentsFinal(card) && this.parentHeads(card).some((head) => !card.parents.includes(head));
      return moved || this.fateOf(card)?.status === 'blocked';
    });
  }

  /** Published tasks that have an errand to run. */
  withErrands(): Card[] {
    return this.cards.filter((card) => card.status === 'done' && card.errands && !card.open && this.parentsFinal(card));
  }

  /** Published tasks that still wait for the reviewer. */
  awaitingReview(): Card[] {
    return this.cards.filter(({ status, progress }) => status === 'done' && progress?.pending);
  }

  /** How a task must end because a parent did not finish. */
  fateOf(card: Card): Ending | undefined {
    const parents = this.parentsOf(card);
    const blocked = parents.find(({ status }) => status === 'blocked');
    if (blocked) {
      const symptom = `It builds on task ${blocked.number}, ${blocked.title}, which is blocked.`;
      const needs = `Unblock task ${blocked.number}; this one then follows.`;
      return { status: 'blocked', by: 'parent', blocker: { symptom, needs, attempts: [] } };
    }
    for (const { status, number } of parents) {
      if (status === 'skipped' || status === 'stopped')
        return { status, by: 'parent', note: `It builds on task ${number}, which was ${status}.` };
    }
    return undefined;
  }

  #index(): void {
    this.#byNumber = new Map(this.cards.map((card) => [card.number, card]));
    const chain = new Map<number, number>();
    const chainOf = ({ number }: Card): number => chain.get(number) ?? 0;
    for (const card of this.cards.toReversed()) {
      for (const parent of this.parentsOf(card)) chain.set(parent.number, Math.max(chainOf(parent), chainOf(card) + 1));
    }
    // Longest chain of dependents first; the sort is stable, so ties go to the likeliest to finish.
    this.#byPriority = this.cards.toSorted((a, b) => chainOf(b) - chainOf(a));
  }
}

/** A task that has work stays with the worker that holds it. */
export const runsOn = (card: Card, worker: string | undefined): boolean => !card.progress || card.worker === worker;
