import { readFileSync } from 'node:fs';
import { writeFileSync } from 'atomically';

// Notes are small, so the thread pool's round trips would take longer than the reading and writing.

/** A JSON file that only saves work, so one that is missing or unreadable is simply not there. */
export async function readNote<T>(path: string, schema: { parse(value: unknown): T }): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

export async function writeNote(path: string, value: unknown): Promise<void> {
  writeFileSync(path, JSON.stringify(value), { fsync: false });
}
