import { CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { EventBatch, NightEvent } from '../domain/events.js';
import type { NightRef } from '../domain/task.js';
import { patientStep } from './steps.js';

const MOST_EVENTS = 50;

/** Sends a workflow's events to the record, in order and beside the work. */
export class Journal {
  readonly #night: NightRef;
  readonly #queue: EventBatch['events'] = [];
  #batches = 0;
  #sending: Promise<void> | undefined;

  constructor(night: NightRef) {
    this.#night = night;
  }

  add(...events: NightEvent[]): void {
    const at = new Date().toISOString();
    this.#queue.push(...events.map((event) => ({ ...event, at })));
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
      const batch = {
        sender: workflowInfo().runId,
        batch: ++this.#batches,
        events: this.#queue.splice(0, MOST_EVENTS),
      };
      await patientStep('Log').record(this.#night, batch);
    }
    this.#sending = undefined;
  }
}
