import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { MB } from '../domain/size.js';
import { untrackedPaths } from '../git/checkout.js';
import type { Profile } from '../home/profile.js';
import { inReach, lookAt } from './policy/resolve.js';

const MAX_FILE_BYTES = MB;
const MAX_FOLDER_BYTES = 10 * MB;

/**
 * Deletes the large files and folders that were made in a checkout between two moments. A snapshot would copy them into
 * the user's repository. Git says what is tracked, since to the file system an edit by renaming makes a new file.
 */
export async function discardLarge(profile: Profile, checkout: string, from: number, until: number): Promise<void> {
  /** Gives the bytes that are left at a path, or nothing if some of it is older. Follows no link. */
  async function trim(path: string): Promise<number | undefined> {
    const stats = lookAt(path);
    if (!stats) return 0;
    let isNew = stats.birthtimeMs >= from && stats.birthtimeMs <= until;
    let bytes = stats.blocks * 512;
    if (stats.isDirectory()) {
      await pause();
      for (const name of inReach(() => readdirSync(path)) ?? []) {
        const left = await trim(join(path, name));
        if (left === undefined) isNew = false;
        else bytes += left;
      }
    }
    if (!isNew) return undefined;
    if (bytes <= (stats.isDirectory() ? MAX_FOLDER_BYTES : MAX_FILE_BYTES)) return bytes;
    inReach(() => rmSync(path, { recursive: true }));
    return 0;
  }

  if (!existsSync(join(checkout, '.git'))) return;
  for (const path of await untrackedPaths(profile, checkout)) await trim(join(checkout, path));
}
