import { lutimes, open } from 'node:fs/promises';
import { join } from 'node:path';
import { ifPresent } from '../home/files.js';

// A file system notes the next read of a file whose access time is older than its content.
const UNREAD = new Date('2000-01-01T00:00:00Z');

/** Starts to watch files and folders for reads. False where the file system keeps no access times. */
export async function markUnread(dir: string, paths: string[]): Promise<boolean> {
  const sizes = await Promise.all(paths.map((path) => mark(join(dir, path))));
  const probe = paths.find((_, at) => sizes[at]);
  if (probe === undefined) return true;
  const file = await open(join(dir, probe));
  await file.read(Buffer.alloc(1)).finally(() => file.close());
  const noticed = (await readSinceMarked(dir, [probe])).length > 0;
  await mark(join(dir, probe));
  return noticed;
}

/** The files that were read, and the folders that were listed, since `markUnread`. */
export async function readSinceMarked(dir: string, paths: string[]): Promise<string[]> {
  const found = await Promise.all(paths.map((path) => ifPresent(join(dir, path))));
  return paths.filter((_, at) => (found[at]?.atime ?? UNREAD) > UNREAD);
}

/** Gives the size of a plain file. */
async function mark(path: string): Promise<number> {
  const found = await ifPresent(path);
  if (found) await lutimes(path, UNREAD, found.mtimeMs / 1000);
  return found?.isFile() ? found.size : 0;
}
