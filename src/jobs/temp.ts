import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isNotFound } from '../home/files.js';
import { tempFiles } from './folder.js';

const PLACEHOLDER_MODE = 0o400;

/** A mount needs something to cover, so a missing path that a job must not create gets an empty file meanwhile. */
export function holdPlaceholders(temp: string, paths: string[]): void {
  const held = paths.filter((path) => !existsSync(path) || isPlaceholder(path));
  writeFileSync(tempFiles(temp).placeholders, held.join('\0'));
  for (const path of held) {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(path, '', { flag: 'wx', mode: PLACEHOLDER_MODE });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

/** Removes a job's placeholders, but for those that still cover a path for another job. */
export function releasePlaceholders(temp: string): void {
  const held = placeholdersOf(temp);
  if (held.length === 0) return;
  rmSync(tempFiles(temp).placeholders, { force: true });
  const inUse = readdirSync(dirname(temp)).flatMap((name) => placeholdersOf(join(dirname(temp), name)));
  for (const path of held) if (!inUse.includes(path) && isPlaceholder(path)) rmSync(path, { force: true });
}

export function removeTemp(temp: string): void {
  releasePlaceholders(temp);
  try {
    rmSync(temp, { recursive: true, force: true });
  } catch {
    // A job can leave folders that it made unwritable. The system clears those with the rest of /tmp.
  }
}

function placeholdersOf(temp: string): string[] {
  try {
    return readFileSync(tempFiles(temp).placeholders, 'utf8').split('\0').filter(Boolean);
  } catch (error) {
    if (isNotFound(error)) return [];
    throw error;
  }
}

function isPlaceholder(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.size === 0 && stats.isFile() && (stats.mode & 0o777) === PLACEHOLDER_MODE;
}
