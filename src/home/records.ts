import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { isOpen, type NightRecord, recordSchema } from '../domain/record.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import type { Checkout } from './checkouts.js';
import { recordsDir } from './paths.js';

const RECORD_NAME = /^night-(\d{4}-\d\d-\d\d)(?:-(\d+))?\.json$/;

/** Every stored night, oldest first. */
export async function readRecords({ repo }: Checkout): Promise<NightRecord[]> {
  return Promise.all((await recordFiles(repo)).map(readRecord));
}

export async function latestRecord(repo: string): Promise<NightRecord | undefined> {
  const file = (await recordFiles(repo)).at(-1);
  return file === undefined ? undefined : readRecord(file);
}

/** The night that follow-ups are about: the latest, unless all since an earlier one have ended with no task. */
export async function recordToFollow(repo: string): Promise<NightRecord | undefined> {
  for (const file of (await recordFiles(repo)).toReversed()) {
    const record = await readRecord(file);
    if (isOpen(record) || record.tasks.length > 0) return record;
  }
  return latestRecord(repo);
}

/** A night's record as it is stored now. */
export const reloadRecord = (_checkout: Checkout, { log }: NightRecord): Promise<NightRecord> =>
  readRecord(recordFileOf(log));

export const saveRecord = (_checkout: Checkout, record: NightRecord): Promise<void> =>
  writeFile(recordFileOf(record.log), JSON.stringify(record, null, 1));

export async function readRecord(file: string): Promise<NightRecord> {
  const text = await readFile(file, 'utf8');
  try {
    const record = recordSchema.parse(JSON.parse(text));
    // The checkout may have moved since the night.
    return { ...record, log: join(dirname(file), basename(record.log)) };
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error).split('\n', 2).join('') : messageOf(error);
    throw new Refusal(
      `${file} is not a night's record that this version can read: ${cause}`,
      'Upgrade Nightshift if a newer version wrote it, or move the file away.',
    );
  }
}

/** The log of the next night on this local date. It sorts after every stored one. */
export async function nextLogFile(repo: string, date: string): Promise<string> {
  const sameDay = (await recordFiles(repo)).map(orderOf).filter((night) => night.date === date);
  for (let count = (sameDay.at(-1)?.count ?? 0) + 1; ; count++) {
    const log = join(recordsDir(repo), `LOG-${date}${count > 1 ? `-${count}` : ''}.md`);
    if (!existsSync(log)) return log;
  }
}

export const recordFileOf = (log: string): string =>
  join(dirname(log), basename(log).replace(/^LOG-(.*)\.md$/, 'night-$1.json'));

async function recordFiles(repo: string): Promise<string[]> {
  const folder = recordsDir(repo);
  const names = existsSync(folder) ? await readdir(folder) : [];
  return names
    .filter((name) => RECORD_NAME.test(name))
    .map((name) => ({ name, ...orderOf(name) }))
    .sort((a, b) => a.date.localeCompare(b.date) || a.count - b.count)
    .map(({ name }) => join(folder, name));
}

function orderOf(file: string): { date: string; count: number } {
  const [, date = '', count = '1'] = RECORD_NAME.exec(basename(file)) ?? [];
  return { date, count: Number(count) };
}
