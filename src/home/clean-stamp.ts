import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';

/**
 * Taken of a copy while it equals its original, to tell later what has changed. No program can set back a file's change
 * time. But a folder that is moved leaves its files' times as they were, so each folder's inode is noted too.
 */
export const cleanStampSchema = z.object({ at: z.number(), folders: z.record(z.string(), z.number()) });
export type CleanStamp = z.infer<typeof cleanStampSchema>;

/** Whether a file is unchanged, or a folder still the one that was there. */
export type IsClean = (path: string, found: Stats) => boolean;

/** Of these paths in `dir`. */
export async function takeCleanStamp(dir: string, roots: string[]): Promise<CleanStamp> {
  const folders: CleanStamp['folders'] = {};
  const pending = roots.map((root) => join(dir, root));
  for (let path = pending.pop(); path; path = pending.pop()) {
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (!found?.isDirectory()) continue;
    folders[path.slice(dir.length)] = found.ino;
    for (const entry of readdirSync(path, { withFileTypes: true }))
      if (entry.isDirectory()) pending.push(`${path}/${entry.name}`);
    await setImmediate();
  }
  return { at: Date.now() + 1, folders };
}

/** `dir` is where those paths are now. */
export const cleanBy =
  ({ at, folders }: CleanStamp, dir: string): IsClean =>
  (path, found) =>
    found.isDirectory() ? folders[path.slice(dir.length)] === found.ino : found.ctimeMs <= at;
