import { CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { EventBatch, NightEvent } from '../domain/events.js';
import type { Limit, NightRef } from '../domain/task.js';
import { homeStep } from './steps.js';

const MOST_EVENTS = 50;
const MOST_BATCHES = 10;

/** Sends a workflow's events to the record, in order and beside the work. */
export class Journal {
  /** Hears of a budget that a guest's spending has used up. */
  onLimit: ((limit: Limit) => void) | undefined;
  readonly #night: NightRef;
  readonly #queue: EventBatch[] = [];
  #batches = 0;
  #sending: Promise<void> | undefined;

  constructor(night: NightRef) {
    this.#night = night;
  }

  add(...events: NightEvent[]): void {
    const [at, sender] = [new Date().toISOString(), workflowInfo().runId];
    for (const event of events) {
      const last = this.#queue.at(-1);
      if (last?.sender === sender && last.events.length < MOST_EVENTS) last.events.push({ ...event, at });
      else this.forward({ sender, batch: ++this.#batches, events: [{ ...event, at }] });
    }
  }

  forward(batch: EventBatch): void {
    this.#queue.push(batch);
    this.#sending ??= CancellationScope.nonCancellable(() => this.#send());
  }

  /** Resolves once the record holds every event added so far. */
  async written(): Promise<void> {
    await this.#sending;
  }

  async #send(): Promise<void> {
    // Events that are added in one go travel together.
    await Promise.resolve();
    while (this.#queue.length > 0) {
      const limit = await homeStep('Log').record(this.#night, this.#queue.splice(0, MOST_BATCHES));
      if (limit) this.onLimit?.(limit);
    }
    this.#sending = undefined;
  }
}
