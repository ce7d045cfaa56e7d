import { CancellationScope, condition, workflowInfo } from '@temporalio/workflow';
import type { EventBatch, NightEvent } from '../domain/events.js';
import type { Limit, NightRef } from '../domain/task.js';
import { record } from './steps.js';

const MOST_EVENTS = 50;
const MOST_BATCHES = 10;

/**
 * Sends a workflow's events to the record, beside the work. Every delivery starts from the first batch that is not
 * known to have arrived, so they arrive in order however deliveries overlap, and the fold takes each once.
 */
export class Journal {
  /** Hears of a budget that a guest's spending has used up. */
  onLimit: ((limit: Limit) => void) | undefined;
  readonly #night: NightRef;
  #unconfirmed: EventBatch[] = [];
  readonly #underWay = new WeakSet<EventBatch>();
  #batches = 0;
  #sending: Promise<void> | undefined;

  constructor(night: NightRef) {
    this.#night = night;
  }

  add(...events: NightEvent[]): void {
    const [at, sender] = [new Date().toISOString(), workflowInfo().runId];
    for (const event of events) {
      const last = this.#unconfirmed.at(-1);
      const open = last?.sender === sender && last.events.length < MOST_EVENTS && !this.#underWay.has(last);
      if (open) last.events.push({ ...event, at });
      else this.forward({ sender, batch: ++this.#batches, events: [{ ...event, at }] });
    }
  }

  forward(batch: EventBatch): void {
    this.#unconfirmed.push(batch);
    this.#sending ??= CancellationScope.nonCancellable(() => this.#send());
  }

  /** Runs a step that folds the events so far before it does its own work. */
  async carry<T>(step: (batches: EventBatch[]) => Promise<T>, most?: number): Promise<T> {
    const batches = this.#unconfirmed.slice(0, most);
    for (const batch of batches) this.#underWay.add(batch);
    const result = await step(batches);
    const arrived = new Set(batches);
    this.#unconfirmed = this.#unconfirmed.filter((batch) => !arrived.has(batch));
    return result;
  }

  /** Resolves once the record holds every event added so far. */
  async written(): Promise<void> {
    await this.#sending;
    while (this.#unconfirmed.length > 0) await this.#deliver();
  }

  async #send(): Promise<void> {
    // A condition is looked at again once the workflow has nothing else to do. A step may have taken the events by then.
    let looks = 0;
    await condition(() => looks++ > 0);
    while (this.#unconfirmed.some((batch) => !this.#underWay.has(batch))) await this.#deliver();
    this.#sending = undefined;
  }

  async #deliver(): Promise<void> {
    const limit = await this.carry((batches) => record(this.#night, batches), MOST_BATCHES);
    if (limit) this.onLimit?.(limit);
  }
}
