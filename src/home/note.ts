import { readFile } from 'node:fs/promises';
import { writeFile } from 'atomically';
import type { z } from 'zod';

/** A JSON file that only saves work, so one that is missing or unreadable is simply not there. */
export const readNote = <T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> =>
  readFile(path, 'utf8')
    .then((text) => schema.parse(JSON.parse(text)))
    .catch(() => undefined);

export const writeNote = (path: string, value: unknown): Promise<void> =>
  writeFile(path, JSON.stringify(value), { fsync: false });
