import { randomUUID } from 'node:crypto';
import { writeFile } from 'atomically';
import type { NightEvent } from '../domain/events.js';
import type { NightRecord } from '../domain/record.js';
import type { Profile } from '../home/profile.js';
import { applyBatch } from '../record/reducer.js';
import { saveRecord } from '../record/store.js';
import { renderLog } from '../report/log.js';
import { createRedactor } from '../secrets/redact.js';

/** Adds events to a closed night's record, in place, and stores it with its log. */
export async function amendRecord(profile: Profile, record: NightRecord, events: NightEvent[]): Promise<void> {
  const at = new Date().toISOString();
  const batch = { sender: randomUUID(), batch: 1, events: events.map((event) => ({ ...event, at })) };
  applyBatch(record, createRedactor(profile).deep(batch));
  await writeFile(record.log, renderLog(record));
  await saveRecord(profile, record);
}
