import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { type Checkout, userCheckouts } from '../home/checkouts.js';
import { ifExists, namesIn } from '../home/files.js';
import { recordsDir, storeDir } from '../home/paths.js';

/** Where one night's record is. */
export interface RecordFile {
  /** Its local date, with a count after the day's first: `2027-01-14-2`. Its log and page have the same name. */
  name: string;
  /** When it began, in UTC, as fourteen digits. Local dates give no order, since time zones change. */
  stamp: string;
  stored: string;
  /** Beside the logs, in each of the user's checkouts that has one. */
  copies: string[];
}

const STORED = /^(\d{14})-night-(.+)\.json$/;
const COPY = /^night-(\d{4}-\d\d-\d\d(?:-\d+)?)\.json$/;

export const nameOfLog = (log: string): string => basename(log, '.md').slice('LOG-'.length);

export const copyIn = (folder: string, name: string): string => join(folder, `night-${name}.json`);

/** Oldest first. A record that only a `.nightshift/` holds is stored on the way. */
export async function recordFiles(checkout: Checkout): Promise<RecordFile[]> {
  const files = new Map<string, RecordFile>();
  for (const entry of await namesIn(storeDir(checkout))) {
    const [, stamp, name] = STORED.exec(entry) ?? [];
    if (stamp && name) files.set(name, fileFor(checkout, name, stamp));
  }
  const known = new Set(files.keys());
  for (const folder of (await userCheckouts(checkout)).map(recordsDir)) {
    const names = (await namesIn(folder)).flatMap((entry) => COPY.exec(entry)?.[1] ?? []);
    for (const found of names) {
      // Two checkouts may each have had a night on one date.
      const clashes = files.has(found) && !known.has(found);
      const name = clashes ? await renameNight(folder, found, [...files.keys(), ...names]) : found;
      const copy = copyIn(folder, name);
      const file = files.get(name) ?? (await migrate(checkout, name, copy));
      files.set(name, { ...file, copies: [...file.copies, copy] });
    }
  }
  const order = new Intl.Collator('en', { numeric: true }).compare;
  return [...files.values()].sort((a, b) => order(a.stamp, b.stamp) || order(a.name, b.name));
}

/** The file of the night with this log. That of a new night sorts last, even if the clock was set back. */
export async function recordFileFor(checkout: Checkout, log: string): Promise<RecordFile> {
  const [files, name] = [await recordFiles(checkout), nameOfLog(log)];
  const stamp = Math.max(Number(stampOf(new Date().toISOString())), Number(files.at(-1)?.stamp ?? 0) + 1);
  return files.find((file) => file.name === name) ?? fileFor(checkout, name, String(stamp));
}

/** The log of the next night on this local date. */
export async function nextLogFile(checkout: Checkout, date: string): Promise<string> {
  const folder = recordsDir(checkout.repo);
  const taken = (await recordFiles(checkout)).map(({ name }) => name);
  return join(folder, `LOG-${freeName(folder, date, taken)}.md`);
}

function freeName(folder: string, date: string, taken: string[]): string {
  for (let count = 1; ; count++) {
    const name = count === 1 ? date : `${date}-${count}`;
    if (!taken.includes(name) && !existsSync(join(folder, `LOG-${name}.md`))) return name;
  }
}

const fileFor = (checkout: Checkout, name: string, stamp: string): RecordFile => ({
  name,
  stamp,
  stored: join(storeDir(checkout), `${stamp}-night-${name}.json`),
  copies: [],
});

const stampOf = (time: string): string => time.replace(/\D/g, '').slice(0, 14).padEnd(14, '0');

async function migrate(checkout: Checkout, name: string, copy: string): Promise<RecordFile> {
  const file = fileFor(checkout, name, beginningOf(await readFile(copy, 'utf8')) ?? stampOf(name.slice(0, 10)));
  try {
    await mkdir(storeDir(checkout), { recursive: true });
    await copyFile(copy, file.stored, constants.COPYFILE_EXCL);
  } catch (error) {
    // Another command was first, or this one may only look. Either way, the copy is there to read.
    if (!['EEXIST', 'EACCES', 'EROFS'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
  return file;
}

const beginningSchema = z.object({ id: z.string(), started: z.string() });

/** A reopened night keeps its `started`, and gets an id that begins with the new time. Nothing for a damaged record. */
function beginningOf(text: string): string | undefined {
  try {
    const { id, started } = beginningSchema.parse(JSON.parse(text));
    return /^\d{14}/.exec(id)?.[0] ?? stampOf(started);
  } catch {
    return undefined;
  }
}

async function renameNight(folder: string, name: string, taken: string[]): Promise<string> {
  const fresh = freeName(folder, name.slice(0, 10), taken);
  for (const file of ['LOG-*.md', 'REPORT-*.html', 'night-*.json'])
    await ifExists(rename(join(folder, file.replace('*', name)), join(folder, file.replace('*', fresh))));
  return fresh;
}
