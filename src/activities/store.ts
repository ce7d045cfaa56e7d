import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { writeFile } from 'atomically';
import type { EventBatch, NightEvent } from '../domain/events.js';
import { fold } from '../domain/fold.js';
import type { NightRecord } from '../domain/record.js';
import { readRecord, recordFileOf } from '../home/records.js';
import { renderLog } from '../report/log.js';
import type { Redactor } from '../secrets/redact.js';

/** The one writer of a night's record and log. A record with no `log` is kept in memory only. */
export class Store {
  readonly record: NightRecord;
  readonly #redactor: Redactor;
  readonly #timeZone: string | undefined;
  #writing: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  private constructor(record: NightRecord, redactor: Redactor, timeZone?: string) {
    this.record = record;
    this.#redactor = redactor;
    this.#timeZone = timeZone;
  }

  static async open(first: NightRecord, redactor: Redactor, timeZone?: string): Promise<Store> {
    const file = recordFileOf(first.log);
    return new Store(first.log && existsSync(file) ? await readRecord(file) : redactor.deep(first), redactor, timeZone);
  }

  /** The record holds the batch at once, and the files do when this resolves. */
  fold(batch: EventBatch): Promise<void> {
    fold(this.record, this.#redactor.deep(batch));
    if (!this.record.log) return Promise.resolve();
    // Changes that come while a write is under way share the next one.
    this.#next ??= this.#writing.then(() => this.#write());
    return this.#next;
  }

  /** An activity's own events. `sender` is its step's id, so that a second attempt adds nothing. */
  add(sender: string, ...events: NightEvent[]): Promise<void> {
    const at = new Date().toISOString();
    return this.fold({ sender, batch: 1, events: events.map((event) => ({ ...event, at })) });
  }

  /** As `add`, for what no step should wait for. The next write takes it along if this one fails. */
  mention(sender: string, ...events: NightEvent[]): void {
    this.add(sender, ...events).catch(() => {});
  }

  async #write(): Promise<void> {
    this.#next = undefined;
    const began = performance.now();
    const [json, log] = [JSON.stringify(this.record, null, 1), renderLog(this.record, this.#timeZone)];
    const rendering = performance.now() - began;
    // Whoever sees the record end may read the log at once.
    const written = writeFile(this.record.log, log, { fsync: false }).then(() =>
      writeFile(recordFileOf(this.record.log), json),
    );
    // However large the night, rendering takes a fifth of the worker's time at most.
    this.#writing = Promise.allSettled([written, setTimeout(rendering * 4)]);
    await written;
  }
}
