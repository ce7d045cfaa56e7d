import { readFileSync } from 'node:fs';
import { writeFileSync } from 'atomically';
import { isNotFound } from './files.js';

// Notes are small, so the thread pool's round trips would take longer than the reading and writing.

/** A JSON file that is written without a sync. One that a power cut damaged, or of an older shape, is not there. */
export async function readNote<T>(path: string, schema: { parse(value: unknown): T }): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (error) {
    const isUnreadable = 'syscall' in (error as object) && !isNotFound(error);
    if (isUnreadable) throw error;
    return undefined;
  }
}

export async function writeNote(path: string, value: unknown): Promise<void> {
  writeFileSync(path, JSON.stringify(value), { fsync: false });
}
