import {
  ChildWorkflowCancellationType,
  getExternalWorkflowHandle,
  ParentClosePolicy,
  type SignalDefinition,
  sleep,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import type { Card } from '../domain/board.js';
import { type NightRef, type TaskBrief, type TaskOutcome, taskWorkflowId } from '../domain/task.js';
import { labelOf } from './labels.js';
import { step } from './steps.js';
import type { task } from './task.js';

/** A night's task workflows. They are abandoned children, so they outlive a continue-as-new. */
export class Children {
  /** Starts and signals that Temporal has not confirmed yet. */
  unconfirmed = 0;
  readonly #night: NightRef;
  readonly #onEnd: (card: Card, outcome?: TaskOutcome) => void;
  readonly #started = new Map<number, Promise<unknown>>();

  constructor(night: NightRef, onEnd: (card: Card, outcome?: TaskOutcome) => void) {
    this.#night = night;
    this.#onEnd = onEnd;
  }

  start(card: Card, brief: TaskBrief): void {
    const started = this.#confirmed(this.#startChild(card, brief));
    this.#started.set(card.number, started);
    this.#follow(
      card,
      started.then(({ result }) => result),
    );
  }

  /** Follows a task that an earlier run of this night started. */
  adopt(card: Card): void {
    this.#follow(card, step(`Follow ${labelOf(card)}`).awaitTask(this.#night, idOf(card)));
  }

  signal<T>(card: Card, signal: SignalDefinition<[T]>, value: T): void {
    const send = async (): Promise<void> => {
      await this.#started.get(card.number);
      await getExternalWorkflowHandle(idOf(card)).signal(signal, value);
    };
    // A task that has ended meanwhile needs no word.
    this.#confirmed(send()).catch(() => {});
  }

  /** Terminates a task whose steps no worker will ever take. */
  evict(card: Card): void {
    const terminate = async (): Promise<void> => {
      await this.#started.get(card.number);
      await step(`Take ${labelOf(card)} from its worker`).terminateTask(this.#night, idOf(card));
    };
    this.#confirmed(terminate()).catch(() => {});
  }

  async #startChild(card: Card, brief: TaskBrief): Promise<{ result: Promise<TaskOutcome> }> {
    for (let tries = 1; ; tries++) {
      try {
        const child = await startChild<typeof task>('task', {
          workflowId: idOf(card),
          args: [brief],
          staticSummary: labelOf(card),
          memo: { nightId: this.#night.nightId, run: brief.run },
          parentClosePolicy: ParentClosePolicy.ABANDON,
          cancellationType: ChildWorkflowCancellationType.ABANDON,
          workflowTaskTimeout: workflowInfo().taskTimeoutMs,
        });
        return { result: child.result() };
      } catch (error) {
        // A terminated night's task of the same name may still be saving its work.
        if (tries === 30) throw error;
        await sleep('1s');
      }
    }
  }

  #follow(card: Card, result: Promise<TaskOutcome>): void {
    const salvage = async (): Promise<TaskOutcome | undefined> => {
      if (card.stranded) return undefined;
      const asPublished = { progress: card.progress, parents: card.parents, unchanged: true };
      const ending =
        card.status === 'done' ? undefined : ({ status: 'stopped', note: 'Its workflow was terminated.' } as const);
      await step(`Clear up after ${labelOf(card)}`)
        .salvage(this.#night, { number: card.number, run: card.runs }, ending)
        .catch(() => {});
      return { ...asPublished, ending };
    };
    result.catch(salvage).then((outcome) => this.#onEnd(card, outcome));
  }

  async #confirmed<T>(command: Promise<T>): Promise<T> {
    this.unconfirmed++;
    try {
      return await command;
    } finally {
      this.unconfirmed--;
    }
  }
}

const idOf = ({ slug }: Card): string => taskWorkflowId(workflowInfo().workflowId, slug);
