import type { Stats } from 'node:fs';
import { lstat, mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** What is at a path, without following a link there. */
export const ifPresent = (path: string): Promise<Stats | undefined> => lstat(path).catch(() => undefined);

/** Makes the folders above a relative path. False if a link or a file is in the way, as a write could then land outside. */
export async function makeParents(root: string, path: string): Promise<boolean> {
  let folder = root;
  for (const name of path.split('/').slice(0, -1)) {
    folder = join(folder, name);
    const found = await ifPresent(folder);
    if (!found) await mkdir(folder, { recursive: true });
    else if (!found.isDirectory()) return false;
  }
  return true;
}

/** The names in a folder, or none if it cannot be listed. */
export const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
