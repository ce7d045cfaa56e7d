import { createHash } from 'node:crypto';
import { createReadStream, type Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { isNotFound } from '../home/files.js';

// A file's name is bytes that need not be UTF-8. These paths hold one byte in each character, as `latin1` reads them.

export const toBytes = (text: string): string => Buffer.from(text).toString('latin1');

export const toText = (path: string): string => Buffer.from(path, 'latin1').toString();

export const onDisk = (dir: string, path: string): Buffer => Buffer.from(`${toBytes(dir)}/${path}`, 'latin1');

/** The options for a git command that takes such paths with `-z --stdin`, and prints them. */
export const withPaths = (paths: string[] = []) =>
  ({ input: Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1'), encoding: 'latin1' }) as const;

export const fieldsOf = (listing: string): string[] => listing.split('\0').slice(0, -1);

/** The folders above a path, outermost first. */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) parents.push(path.slice(0, end));
  return parents;
}

export interface Listing {
  /** Files and links. Sockets and pipes have no content to keep. */
  files: string[];
  /** The folders that were not entered. */
  skipped: string[];
  unreadable: string[];
}

/** What the disk holds in some folders (`''` is `dir` itself), and below them wherever `enters` agrees. */
export async function listFiles(
  dir: string,
  folders: string[],
  enters: (folder: string, names: string[]) => boolean | Promise<boolean>,
): Promise<Listing> {
  const listing: Listing = { files: [], skipped: [], unreadable: [] };
  const visit = async (folder: string, asks: boolean): Promise<void> => {
    let entries: Dirent[];
    try {
      entries = await readdir(onDisk(dir, folder), { encoding: 'latin1', withFileTypes: true });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EACCES') listing.unreadable.push(folder);
      else if (!isNotFound(error)) throw error;
      return;
    }
    const names = entries.map(({ name }) => name);
    if (asks && !(await enters(folder, names))) return void listing.skipped.push(folder);
    const below: Promise<void>[] = [];
    for (const entry of entries.filter(({ name }) => name !== '.git')) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (entry.isDirectory()) below.push(visit(path, true));
      else if (entry.isFile() || entry.isSymbolicLink()) listing.files.push(path);
    }
    await Promise.all(below);
  };
  await Promise.all(folders.map((folder) => visit(folder, false)));
  return listing;
}

/** With `anyLineEnding`, carriage returns do not count. */
export async function digestOf(file: Buffer | string, anyLineEnding = false): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file, 'latin1'))
    hash.update(anyLineEnding ? chunk.replaceAll('\r', '') : chunk, 'latin1');
  return hash.digest('hex');
}
