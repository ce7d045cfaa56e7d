import { condition, workflowInfo } from '@temporalio/workflow';
import type { EventBatch, NightEvent } from '../domain/events.js';
import type { Limit, NightRef } from '../domain/task.js';
import { inBackground } from './runtime.js';
import { PATIENT, step } from './steps.js';

const MAX_EVENTS = 50;
const MAX_BATCHES = 10;

/**
 * Sends a workflow's events to the record, in order and beside the work. The record takes a batch only once, so each
 * delivery starts with all that is not known to be there.
 */
export class Journal {
  readonly #night: NightRef;
  readonly #onLimit: ((limit: Limit) => void) | undefined;
  #unwritten: EventBatch[] = [];
  /** These take no more events. */
  readonly #sent = new WeakSet<EventBatch>();
  #batches = 0;
  /** Some of the unwritten ones are not on their way. */
  #isBehind = false;
  #sending = false;

  /** `onLimit` hears of a budget that these events' spending has used up. */
  constructor(night: NightRef, onLimit?: (limit: Limit) => void) {
    this.#night = night;
    this.#onLimit = onLimit;
  }

  /** Whether the record holds every event so far. */
  get isWritten(): boolean {
    return this.#unwritten.length === 0 && !this.#sending;
  }

  written(): Promise<void> {
    return condition(() => this.isWritten);
  }

  add(...events: NightEvent[]): void {
    const [at, sender] = [new Date().toISOString(), workflowInfo().runId];
    for (const event of events) {
      const last = this.#unwritten.at(-1);
      const hasRoom = last?.sender === sender && last.events.length < MAX_EVENTS && !this.#sent.has(last);
      if (hasRoom) last.events.push({ ...event, at });
      else this.forward({ sender, batch: ++this.#batches, events: [{ ...event, at }] });
    }
  }

  note(text: string): void {
    this.add({ type: 'note', text });
  }

  forward(batch: EventBatch): void {
    this.#unwritten.push(batch);
    this.#sendSoon();
  }

  /** Runs a step that first puts the events so far into the record, so that they need no step of their own. */
  async handTo<T>(next: (batches: EventBatch[]) => Promise<T>): Promise<T> {
    if (this.#unwritten.length > MAX_BATCHES) await this.written();
    return this.#deliver(next).catch((error) => {
      // It may never have begun.
      this.#sendSoon();
      throw error;
    });
  }

  async #deliver<T>(carrier: (batches: EventBatch[]) => Promise<T>): Promise<T> {
    const batches = this.#unwritten.slice(0, MAX_BATCHES);
    for (const batch of batches) this.#sent.add(batch);
    this.#isBehind = batches.length < this.#unwritten.length;
    const result = await carrier(batches);
    this.#unwritten = this.#unwritten.filter((batch) => !batches.includes(batch));
    return result;
  }

  #sendSoon(): void {
    this.#isBehind = true;
    if (this.#sending) return;
    this.#sending = true;
    inBackground(() => this.#send());
  }

  async #send(): Promise<void> {
    await untilAllElseWaits();
    while (this.#isBehind && this.#unwritten.length > 0) {
      const limit = await this.#deliver((batches) => step('Log', PATIENT).record(this.#night, batches));
      if (limit) this.#onLimit?.(limit);
    }
    this.#sending = false;
  }
}

/** By then a step may have taken the events along. Temporal looks at a condition again once no other code can run. */
function untilAllElseWaits(): Promise<void> {
  let looks = 0;
  return condition(() => ++looks > 1);
}
