import { appendFileSync, existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { writeFile } from 'atomically';
import type { EventBatch, NightEvent } from '../domain/events.js';
import { fold } from '../domain/fold.js';
import type { NightRecord } from '../domain/record.js';
import { ifPresent, namesIn } from '../home/inside.js';
import { readRecord, recordFileOf } from '../home/records.js';
import { renderLog } from '../report/log.js';
import type { Redactor } from '../secrets/redact.js';

const PAUSE_MS = 100;

/**
 * The one writer of a night's record and log. An event is safe once it is appended to a file in the night's folder,
 * so no step waits for a rendering. A record with no `log` is kept in memory only.
 */
export class Store {
  readonly record: NightRecord;
  onFold: (batch: EventBatch) => Promise<void> | void = () => {};
  onWritten: () => void = () => {};
  readonly #redactor: Redactor;
  readonly #timeZone: string | undefined;
  readonly #events: string;
  #writing: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  #hurry = new AbortController();
  #behind = false;
  #sealed = false;

  private constructor(record: NightRecord, redactor: Redactor, timeZone: string | undefined, events: string) {
    this.record = record;
    this.#redactor = redactor;
    this.#timeZone = timeZone;
    this.#events = events;
  }

  static async open(
    first: NightRecord,
    redactor: Redactor,
    timeZone: string | undefined,
    folder: string,
  ): Promise<Store> {
    const file = recordFileOf(first.log);
    // A record that is missing or damaged is made again from the events.
    const stored = first.log ? await readRecord(file).catch(() => undefined) : undefined;
    const record = stored?.id === first.id ? stored : redactor.deep(first);
    const store = new Store(record, redactor, timeZone, join(folder, `events-${first.id}.jsonl`));
    if (!first.log || !existsSync(store.#events)) return store;
    for (const batch of batchesIn(await readFile(store.#events, 'utf8'))) fold(record, batch);
    await removeDrafts(dirname(file));
    store.#render();
    return store;
  }

  /** The record holds the batch at once. A change of the night's own state is also in the files when this resolves. */
  async fold(given: EventBatch): Promise<void> {
    if (this.#sealed) return;
    const batch = this.#redactor.deep(given);
    const line = `\n${JSON.stringify(batch)}`;
    fold(this.record, batch);
    if (this.record.log) {
      this.#render();
      appendFileSync(this.#events, line, { mode: 0o600 });
    }
    await this.onFold(batch);
    if (batch.events.some(({ type }) => type === 'night')) await this.flush();
  }

  /** An activity's own events. `sender` is its step's id, so that a second attempt adds nothing. */
  add(sender: string, ...events: NightEvent[]): Promise<void> {
    const at = new Date().toISOString();
    return this.fold({ sender, batch: 1, events: events.map((event) => ({ ...event, at })) });
  }

  /** As `add`, for what no step should fail over. The next write takes it along. */
  mention(sender: string, ...events: NightEvent[]): void {
    this.add(sender, ...events).catch(() => {});
  }

  /** Resolves once the files show every event so far. */
  async flush(): Promise<void> {
    if (!this.#behind) return;
    this.#hurry.abort();
    await this.#render();
  }

  /** The files then belong to the morning's commands, which a step that ends late must not write over. */
  async seal(): Promise<void> {
    this.#sealed = true;
    await this.flush();
  }

  // Changes that come while a write is under way share the next one.
  #render(): Promise<void> {
    this.#behind = true;
    this.#next ??= this.#writing.then(() => this.#write());
    this.#next.catch(() => {});
    return this.#next;
  }

  async #write(): Promise<void> {
    this.#next = undefined;
    this.#hurry = new AbortController();
    const began = performance.now();
    const [json, log] = [JSON.stringify(this.record, null, 1), renderLog(this.record, this.#timeZone)];
    // However large the night, rendering takes a fifth of the worker's time at most.
    const rest = setTimeout(Math.max(PAUSE_MS, (performance.now() - began) * 4), undefined, {
      signal: this.#hurry.signal,
    });
    // Whoever sees the record end may read the log at once.
    const written = writeFile(this.record.log, log, { fsync: false }).then(() =>
      writeFile(recordFileOf(this.record.log), json),
    );
    this.#writing = Promise.allSettled([written, rest]);
    await written;
    this.#behind = this.#next !== undefined;
    this.onWritten();
  }
}

/** A full disk or a power cut can leave part of a line. Its step failed, and sent it again. */
const batchesIn = (text: string): EventBatch[] =>
  text.split('\n').flatMap((line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });

/** What a killed worker was writing: the log, the record or the page. */
async function removeDrafts(folder: string): Promise<void> {
  const names = await namesIn(folder);
  for (const file of names.filter((name) => /\.tmp-[\da-f]{16}$/.test(name)).map((name) => join(folder, name))) {
    if (((await ifPresent(file))?.mtimeMs ?? 0) < performance.timeOrigin) await rm(file, { force: true });
  }
}
