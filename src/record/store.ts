import { readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { withActions } from '../domain/actions.js';
import { isOpen, type NightRecord, recordSchema } from '../domain/record.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { type Checkout, userCheckouts } from '../home/checkouts.js';
import { ifExists } from '../home/files.js';
import { recordsDir } from '../home/paths.js';
import { copyIn, nameOfLog, type RecordFile, recordFileFor, recordFiles } from './files.js';
import { markUndoneParents, parseStored } from './migrate.js';

/** Neither a record's stored file nor a copy of it is whole. */
class DamagedRecord extends Refusal {}

/** Every stored night, oldest first, and the refusal that each damaged one gives. `known` is not read again. */
export async function readNights(
  checkout: Checkout,
  known?: NightRecord,
): Promise<{ records: NightRecord[]; damaged: DamagedRecord[] }> {
  const nights = { records: [] as NightRecord[], damaged: [] as DamagedRecord[] };
  for (const file of await recordFiles(checkout)) {
    try {
      nights.records.push(known && nameOfLog(known.log) === file.name ? known : await readRecord(checkout, file));
    } catch (error) {
      if (!(error instanceof DamagedRecord)) throw error;
      nights.damaged.push(error);
    }
  }
  return nights;
}

/** The stored nights that can be read, oldest first. Preflight warns of the others. */
export const readRecords = async (checkout: Checkout, known?: NightRecord): Promise<NightRecord[]> =>
  (await readNights(checkout, known)).records;

/** Refuses if that one is damaged, since an earlier night's task numbers and ids mean other things. */
export async function latestRecord(checkout: Checkout): Promise<NightRecord | undefined> {
  const file = (await recordFiles(checkout)).at(-1);
  return file && readRecord(checkout, file);
}

/** The night that follow-ups are about: the latest, unless all since an earlier one have ended with no task. */
export async function recordToFollow(checkout: Checkout): Promise<NightRecord | undefined> {
  for (const file of (await recordFiles(checkout)).toReversed()) {
    const record = await readRecord(checkout, file);
    if (isOpen(record) || record.tasks.length > 0) return record;
  }
  return latestRecord(checkout);
}

/** A night's record as it is stored now. */
export const reloadRecord = async (checkout: Checkout, { log }: NightRecord): Promise<NightRecord> =>
  readRecord(checkout, await recordFileFor(checkout, log));

export async function saveRecord(checkout: Checkout, record: NightRecord): Promise<void> {
  await writeRecord(
    await recordFileFor(checkout, record.log),
    record.log,
    JSON.stringify(withActions(record), null, 1),
  );
}

export async function writeRecord({ name, stored }: RecordFile, log: string, json: string): Promise<void> {
  await writeFile(copyIn(dirname(log), name), json, { fsync: false });
  await writeFile(stored, json);
}

/**
 * The stored file, unless it is damaged or a copy has got further. That happens when a night began under a release that
 * wrote only the copy, and its service has not been replaced yet.
 */
export async function readRecord(checkout: Checkout, { name, stored, copies }: RecordFile): Promise<NightRecord> {
  const writtenAt = async (file: string): Promise<number> => (await ifExists(stat(file)))?.mtimeMs ?? 0;
  const storedAt = await writtenAt(stored);
  let record = await parseFile(stored);
  for (const copy of copies) {
    if (typeof record !== 'string' && (await writtenAt(copy)) <= storedAt) continue;
    const other = await parseFile(copy);
    if (typeof record === 'string' || (typeof other !== 'string' && continues(other, record))) record = other;
  }
  if (typeof record === 'string')
    throw new DamagedRecord(
      `The record of the night of ${name} is damaged: ${record}`,
      `Its branches and PRs are not affected. To forget it: rm -f ${[stored, ...copies].map(shellWord).join(' ')}`,
    );
  return withActions({ ...record, log: join(await logFolderOf(checkout, record), `LOG-${name}.md`) });
}

/** Gives undefined in place of a refusal for damage. */
export function unlessDamaged(error: unknown): undefined {
  if (!(error instanceof DamagedRecord)) throw error;
}

const continues = (later: NightRecord, earlier: NightRecord): boolean =>
  later.started === earlier.started && later.updated >= earlier.updated;

/** A night is rendered in the checkout that started it, for as long as that is one of this repository's. */
async function logFolderOf(checkout: Checkout, { log }: NightRecord): Promise<string> {
  const own = recordsDir(checkout.repo);
  if (dirname(log) === own) return own;
  return (await userCheckouts(checkout)).map(recordsDir).find((folder) => folder === dirname(log)) ?? own;
}

const laterVersionSchema = z.object({ version: z.number().gt(1) });

/** The record, or what is wrong with the file. */
async function parseFile(file: string): Promise<NightRecord | string> {
  const text = await ifExists(readFile(file, 'utf8'));
  if (text === undefined) return 'its file is gone';
  let value: unknown;
  try {
    value = parseStored(text);
  } catch (error) {
    return messageOf(error);
  }
  if (laterVersionSchema.safeParse(value).success)
    throw new Refusal(`${file} was written by a later version of Nightshift.`, 'Upgrade Nightshift.');
  const { data, error } = recordSchema.safeParse(value);
  if (error) return z.prettifyError(error).split('\n', 2).join('');
  markUndoneParents(data);
  return data;
}
