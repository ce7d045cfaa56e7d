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
  runs: number;
  /** What dependents build on, once its units are reviewed and checked. */
  head?: string;
  progress?: Progress;
  /** The parents' heads that its branch holds. */
  parents: string[];
  /** Present while its workflow runs. */
  open?: { since: number; slot?: number; wantsSlot?: boolean; toldParents: boolean; halted?: boolean };
}

/** The task graph and its slots. Cards come in plan order, parents first. */
export class Board {
  readonly cards: Card[];
  readonly #slots: number;
  readonly #byNumber: Map<number, Card>;
  readonly #byPriority: Card[];

  constructor(cards: Card[], slots: number) {
    this.cards = cards;
    this.#slots = slots;
    this.#byNumber = new Map(cards.map((card) => [card.number, card]));
    const chain = new Map<number, number>();
    const chainOf = ({ number }: Card): number => chain.get(number) ?? 0;
    for (const card of cards.toReversed()) {
      for (const parent of this.parentsOf(card)) chain.set(parent.number, Math.max(chainOf(parent), chainOf(card) + 1));
    }
    // Longest chain of dependents first; the sort is stable, so ties go to the likeliest to finish.
    this.#byPriority = cards.toSorted((a, b) => chainOf(b) - chainOf(a));
  }

  find(task: number | string): Card | undefined {
    return this.cards.find(({ slug }) => slug === task) ?? this.#byNumber.get(Number(task));
  }

  parentsOf(card: Card): Card[] {
    return card.dependsOn.flatMap((number) => this.#byNumber.get(number) ?? []);
  }

  parentHeads(card: Card): string[] {
    return this.parentsOf(card).flatMap(({ head }) => head ?? []);
  }

  parentsFinal(card: Card): boolean {
    return this.parentsOf(card).every(({ status, open }) => status === 'done' && !open);
  }

  /** The lowest slot that no task holds, from 1. */
  freeSlot(): number | undefined {
    const taken = new Set(this.cards.map(({ open }) => open?.slot));
    return Array.from({ length: this.#slots }, (_, index) => index + 1).find((slot) => !taken.has(slot));
  }

  nextForFix(): Card | undefined {
    return this.#byPriority.find(({ open }) => open?.wantsSlot);
  }

  nextReady(): Card | undefined {
    const released = ({ status, head }: Card): boolean =>
      head !== undefined && (status === 'running' || status === 'done');
    return this.#byPriority.find((card) => card.status === 'todo' && this.parentsOf(card).every(released));
  }

  /** A published task whose parents have moved or failed since. */
  nextStale(): Card | undefined {
    return this.cards.find((card) => {
      if (card.status !== 'done' || card.open) return false;
      const moved = this.parentsFinal(card) && this.parentHeads(card).some((head) => !card.parents.includes(head));
      return moved || this.fateOf(card) !== undefined;
    });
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
        return { status, note: `It builds on task ${number}, which was ${status}.` };
    }
    return undefined;
  }
}
