import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn } from './files.js';
import { openNights } from './open-nights.js';
import { type NightPlace, nightDir, repoDir } from './paths.js';
import { remove } from './remove.js';

const DAY_MS = 24 * 3_600_000;
const LIMITS = { days: 30, bytes: 2e9 };

/** Deletes the folders of ended nights, transcripts and all: those past their age, then the oldest past the size. */
export async function pruneNights(home: string, limits = LIMITS): Promise<void> {
  const open = new Set((await openNights(home)).map(nightDir));
  const folders = (await storedNights(home)).map(nightDir).filter((folder) => !open.has(folder));
  const dated = await Promise.all(
    folders.map(async (folder) => ({ folder, days: (Date.now() - (await lstat(folder)).mtimeMs) / DAY_MS })),
  );
  let bytes = 0;
  for (const { folder, days } of dated.sort((a, b) => a.days - b.days)) {
    bytes += await sizeOf(folder);
    // Last night's transcripts are for this morning, and a night that is just starting is not marked open yet.
    if (days < 1) continue;
    // A start that was killed before its night began has left its shell's environment.
    const unwanted = days > limits.days || bytes > limits.bytes ? [''] : ['profile.json', 'opening.json'];
    for (const name of unwanted) await remove(join(folder, name));
  }
}

async function storedNights(home: string): Promise<NightPlace[]> {
  const places: NightPlace[] = [];
  for (const repoId of await namesIn(join(home, 'repos'))) {
    for (const nightId of await namesIn(join(repoDir({ home, repoId }), 'nights')))
      places.push({ home, repoId, nightId });
  }
  return places;
}

async function sizeOf(path: string): Promise<number> {
  const stats = await lstat(path);
  let bytes = stats.size;
  if (stats.isDirectory()) for (const name of await namesIn(path)) bytes += await sizeOf(join(path, name));
  return bytes;
}
