import { condition, workflowInfo } from '@temporalio/workflow';
import type { EventBatch, NightEvent } from '../domain/events.js';
import type { Limit, NightRef } from '../domain/task.js';
import { inBackground } from './runtime.js';
import { PATIENT, step } from './steps.js';

const MAX_EVENTS = 50;
const MAX_BATCHES = 10;

/** Sends a workflow's events to the record, in order and beside the work. */
export class Journal {
  readonly #night: NightRef;
  readonly #onLimit: ((limit: Limit) => void) | undefined;
  readonly #unsent: EventBatch[] = [];
  #batches = 0;
  #sending = false;

  /** `onLimit` hears of a budget that these events' spending has used up. */
  constructor(night: NightRef, onLimit?: (limit: Limit) => void) {
    this.#night = night;
    this.#onLimit = onLimit;
  }

  /** Whether the record holds every event so far. */
  get isWritten(): boolean {
    return !this.#sending;
  }

  written(): Promise<void> {
    return condition(() => this.isWritten);
  }

  add(...events: NightEvent[]): void {
    const [at, sender] = [new Date().toISOString(), workflowInfo().runId];
    for (const event of events) {
      const last = this.#unsent.at(-1);
      if (last?.sender === sender && last.events.length < MAX_EVENTS) last.events.push({ ...event, at });
      else this.forward({ sender, batch: ++this.#batches, events: [{ ...event, at }] });
    }
  }

  note(text: string): void {
    this.add({ type: 'note', text });
  }

  forward(batch: EventBatch): void {
    this.#unsent.push(batch);
    if (this.#sending) return;
    this.#sending = true;
    inBackground(() => this.#send());
  }

  async #send(): Promise<void> {
    // Events that are added in one go travel together.
    await Promise.resolve();
    while (this.#unsent.length > 0) {
      const limit = await step('Log', PATIENT).record(this.#night, this.#unsent.splice(0, MAX_BATCHES));
      if (limit) this.#onLimit?.(limit);
    }
    this.#sending = false;
  }
}
