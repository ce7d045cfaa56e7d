import type { Stats } from 'node:fs';
import { lstat, mkdir, open, readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** What is at a path, without following a link there. */
export const ifPresent = (path: string): Promise<Stats | undefined> => ifExists(lstat(path));

/** Node gives a name that is not UTF-8 with this in place of its bytes, and no path then reaches the file. */
export const isGarbled = (name: string): boolean => name.includes('\uFFFD');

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

/** The names in a folder, or none if it is not there. */
export const namesIn = async (folder: string): Promise<string[]> => (await ifExists(readdir(folder))) ?? [];

/** The end of a file, trimmed. */
export async function readTail(path: string, bytes: number): Promise<string> {
  const file = await ifExists(open(path));
  if (!file) return '';
  try {
    const { size } = await file.stat();
    const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(size, bytes)), {
      position: Math.max(0, size - bytes),
    });
    return buffer.toString('utf8', 0, bytesRead).trim();
  } finally {
    await file.close();
  }
}

/** What a file operation gives, or undefined when its path is not there. Any other failure stays one. */
export async function ifExists<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

export function isNotFound(error: unknown): boolean {
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  return code === 'ENOENT' || code === 'ENOTDIR';
}
