import { appendFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { EventBatch } from '../domain/events.js';
import type { NightRecord } from '../domain/record.js';
import { ifExists } from '../home/files.js';
import { type NightPlace, nightDir } from '../home/paths.js';
import { parseStored } from './migrate.js';
import { applyBatch } from './reducer.js';

// A night's events, one batch to a line. Its record can always be made again from them.

export function appendEvents(place: NightPlace, batch: EventBatch): void {
  appendFileSync(fileOf(place), `\n${JSON.stringify(batch)}`, { mode: 0o600 });
}

/** Adds the events that the record lacks, and says whether the night has had any. */
export async function applyStoredEvents(place: NightPlace, record: NightRecord): Promise<boolean> {
  const text = await ifExists(readFile(fileOf(place), 'utf8'));
  for (const batch of batchesIn(text ?? '')) applyBatch(record, batch);
  return text !== undefined;
}

const fileOf = (place: NightPlace): string => join(nightDir(place), `events-${place.nightId}.jsonl`);

/** A full disk or a power cut can leave part of a line. Its step failed, and sent it again. */
const batchesIn = (text: string): EventBatch[] =>
  text.split('\n').flatMap((line) => {
    try {
      return [parseStored(line) as EventBatch];
    } catch {
      return [];
    }
  });
