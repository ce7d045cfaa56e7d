import { randomUUID } from 'node:crypto';
import { writeFile } from 'atomically';
import type { NightEvent } from '../domain/events.js';
import { findTask } from '../domain/find-task.js';
import { fold, taskOf } from '../domain/fold.js';
import { isOpen, type NightRecord, type TaskRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import type { Profile } from '../home/profile.js';
import { readRecord, readRecords, recordFileOf } from '../home/records.js';
import { renderLog } from '../report/log.js';
import { createRedactor } from '../secrets/redact.js';

/** A task, with the record that holds it. */
export interface Held {
  record: NightRecord;
  task: TaskRecord;
}

/** The nights' records, oldest first. While a night is open, its worker alone writes its record and its branches. */
export async function closedRecords({ repo }: Profile): Promise<NightRecord[]> {
  const records = await readRecords(repo);
  assertClosed(records.at(-1));
  return records;
}

export const latestWithTasks = (records: NightRecord[]): NightRecord | undefined =>
  records.findLast(({ tasks }) => tasks.length > 0);

/** A number means the latest night that had tasks. A slug may be any night's. */
export function findHeld(records: NightRecord[], name: string): Held {
  const latest = latestWithTasks(records) ?? records.at(-1);
  if (!latest) throw new Refusal('No night has run in this repository yet.', 'Run: nightshift start');
  const named = ({ slug, branch }: TaskRecord) => slug === name || branch === name;
  const record = records.findLast(({ tasks }) => tasks.some(named)) ?? latest;
  return { record, task: findTask(record, name) };
}

/** The last word on each branch that a night has made. */
export function allHeld(records: NightRecord[]): Held[] {
  const all = records.flatMap((record) => record.tasks.map((task) => ({ record, task })));
  return [...new Map(all.filter(({ task }) => task.branch).map((held) => [held.task.branch, held])).values()];
}

/** Adds events to a closed night's record and log, and to the copy in hand. */
export async function amend(profile: Profile, { record, task }: Held, ...events: NightEvent[]): Promise<void> {
  const file = recordFileOf(record.log);
  const stored = await readRecord(file);
  assertClosed(stored);
  const at = new Date().toISOString();
  const batch = { sender: randomUUID(), batch: 1, events: events.map((event) => ({ ...event, at })) };
  fold(stored, createRedactor(profile).deep(batch));
  await writeFile(stored.log, renderLog(stored));
  await writeFile(file, JSON.stringify(stored, null, 1));
  Object.assign(task, taskOf(stored, task.number));
}

export const settle = (profile: Profile, held: Held, as: 'merged' | 'closed', text: string): Promise<void> =>
  amend(profile, held, { type: 'settled', task: held.task.number, as }, { type: 'note', task: held.task.number, text });

export const nameOf = ({ task }: Held): string => `task ${task.number} (${task.slug})`;

function assertClosed(record: NightRecord | undefined): void {
  if (!record || !isOpen(record)) return;
  const doing = record.status === 'waiting' ? 'waiting for reviews' : record.status;
  throw new Refusal(
    `The night is still ${doing}, and may yet change its branches.`,
    'Wait for its end, or run: nightshift stop',
  );
}
