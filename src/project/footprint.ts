import { randomUUID } from 'node:crypto';
import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { isGarbled } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { remembered } from './once.js';

// What some commands did to a checkout, seen from its folders before and after.

/** Each folder of a checkout, by path. A folder that was moved into a place has another inode than the one before. */
interface Layout {
  takenAt: number;
  folders: Map<string, { ino: number; names: Set<string> }>;
}

export interface Footprint {
  /** The files and whole folders that are new or changed. */
  written: string[];
  removed: string[];
}

/**
 * Runs `action`, and gives what it did to each of `dirs`. Absent if a worker that has died began it, or if a folder is
 * locked or has a name in it that is not UTF-8.
 */
export async function footprintOf(
  profile: Profile,
  id: string,
  dirs: string[],
  action: () => Promise<void>,
): Promise<Footprint[] | undefined> {
  const attempt = randomUUID();
  const isFirst = (await remembered(profile, `${id}.first`, z.string(), async () => attempt)) === attempt;
  const before = isFirst && (await ifReadable(dirs.map(async (dir) => ({ dir, layout: await layoutOf(dir) }))));
  await action();
  if (!before) return undefined;
  return ifReadable(before.map(({ dir, layout }) => footprintSince(layout, dir)));
}

class GarbledName extends Error {}

const ifReadable = <T>(walks: Promise<T>[]): Promise<T[] | undefined> =>
  Promise.all(walks).catch((error) => {
    if (error.code !== 'EACCES' && !(error instanceof GarbledName)) throw error;
    return undefined;
  });

function entriesOf(dir: string, folder: string): Dirent[] {
  const entries = readdirSync(join(dir, folder), { withFileTypes: true });
  if (entries.some(({ name }) => isGarbled(name))) throw new GarbledName();
  return entries.filter(({ name }) => join(folder, name) !== '.git');
}

async function layoutOf(dir: string): Promise<Layout> {
  const folders: Layout['folders'] = new Map();
  const note = async (folder: string): Promise<void> => {
    const entries = entriesOf(dir, folder);
    folders.set(folder, { ino: lstatSync(join(dir, folder)).ino, names: new Set(entries.map(({ name }) => name)) });
    await setImmediate();
    for (const entry of entries) if (entry.isDirectory()) await note(join(folder, entry.name));
  };
  await note('.');
  return { takenAt: Date.now(), folders };
}

/** Goes by when each inode last changed, which no program can set. No link is followed. */
async function footprintSince({ takenAt, folders }: Layout, dir: string): Promise<Footprint> {
  /** Nothing, where all of `path` is new. */
  const within = async (path: string): Promise<Footprint | undefined> => {
    const [now, before] = [lstatSync(join(dir, path)), folders.get(path)];
    if (!now.isDirectory()) return before || now.ctimeMs > takenAt ? undefined : { written: [], removed: [] };
    if (before?.ino !== now.ino) return undefined;
    await setImmediate();
    const names = new Set(entriesOf(dir, path).map(({ name }) => name));
    const removed = [...before.names].filter((name) => !names.has(name)).map((name) => join(path, name));
    const written: string[] = [];
    let keepsAny = names.size === 0 || path === '.';
    for (const name of names) {
      const part = before.names.has(name) ? await within(join(path, name)) : undefined;
      keepsAny ||= part !== undefined;
      for (const each of part?.written ?? [join(path, name)]) written.push(each);
      for (const each of part?.removed ?? []) removed.push(each);
    }
    return keepsAny ? { written, removed } : undefined;
  };
  const footprint = await within('.');
  if (!footprint) throw new Error(`${dir} was replaced while its commands ran.`);
  return footprint;
}
