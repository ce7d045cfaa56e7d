import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { NightEvent } from '../domain/events.js';
import { fullFolder, LEAST_BYTES } from '../home/disk.js';
import { nightDir, recordsDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { Night } from './nights.js';

const RESERVE_BYTES = 4e6;

/** Says in the record that a full disk holds the night up, and that it no longer does. The steps wait by themselves. */
export async function watchDisk({ profile, store }: Night): Promise<void> {
  const { record } = store;
  const folder = fullFolder(profile);
  // Pauses and resumptions take turns, so their count tells a new worker how things stand.
  const told = record.folded.disk ?? 0;
  const paused = told % 2 === 1;
  const tell = (...events: NightEvent[]): Promise<void> => {
    const at = new Date().toISOString();
    return store.fold({ sender: 'disk', batch: told + 1, events: events.map((event) => ({ ...event, at })) });
  };
  if (folder && !paused && record.status === 'running') {
    await releaseReserve(profile);
    const text = `The disk that holds ${folder} filled up, which paused the night. Free some space: it goes on by itself with ${LEAST_BYTES / 1e6} MB.`;
    await tell(
      { type: 'note', text: 'Paused: the disk is full' },
      { type: 'needsYou', text },
      { type: 'night', set: { status: 'paused' } },
    );
  } else if (!folder && paused) {
    const status = record.status === 'paused' ? 'running' : record.status;
    await tell({ type: 'note', text: 'Resumed: the disk has room again' }, { type: 'night', set: { status } });
  } else if (!folder && record.status === 'running' && existsSync(recordsDir(profile.repo))) {
    const missing = reserveFiles(profile).filter((file) => !existsSync(file));
    await Promise.all(missing.map((file) => writeFile(file, Buffer.alloc(RESERVE_BYTES))));
  }
}

export async function releaseReserve(profile: Profile): Promise<void> {
  await Promise.all(reserveFiles(profile).map((file) => rm(file, { force: true })));
}

/** Space that is given up when a disk fills to its last byte, so that the log can say so. */
const reserveFiles = (profile: Profile): string[] =>
  [recordsDir(profile.repo), nightDir(profile)].map((folder) => join(folder, '.reserve'));
