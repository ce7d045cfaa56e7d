import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn } from './files.js';
import type { NightPlace } from './paths.js';

// One empty file for each night that has not been closed, so that the worker can watch over it after any restart.

export async function markOpen(place: NightPlace): Promise<void> {
  await mkdir(folderOf(place.home), { recursive: true });
  await writeFile(fileOf(place), '');
}

export const markClosed = (place: NightPlace): Promise<void> => rm(fileOf(place), { force: true });

export async function openNights(home: string): Promise<NightPlace[]> {
  const names = await namesIn(folderOf(home));
  return names.flatMap((name) => {
    const [repoId, nightId] = name.split('.');
    return repoId && nightId ? { home, repoId, nightId } : [];
  });
}

const folderOf = (home: string): string => join(home, 'open');
const fileOf = ({ home, repoId, nightId }: NightPlace): string => join(folderOf(home), `${repoId}.${nightId}`);
