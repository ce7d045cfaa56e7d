import type { NightEvent } from '../domain/events.js';
import { isOpen } from '../domain/record.js';
import { fullFolder, LEAST_BYTES, tendReserve } from '../home/disk.js';
import { recordsDir } from '../home/paths.js';
import type { Night } from './night.js';

/** Says in the record that a full disk holds the night up, and that it no longer does. The steps wait by themselves. */
export async function watchDisk({ profile, store }: Night): Promise<void> {
  const { record } = store;
  if (!isOpen(record)) return;
  tendReserve(recordsDir(profile.repo));
  const folder = fullFolder(profile);
  // Pauses and resumptions take turns, so their count tells a new worker how things stand.
  const told = record.folded.disk ?? 0;
  const paused = told % 2 === 1;
  const tell = (...events: NightEvent[]): Promise<void> => {
    const at = new Date().toISOString();
    return store.fold({ sender: 'disk', batch: told + 1, events: events.map((event) => ({ ...event, at })) });
  };
  if (folder && !paused && record.status === 'running') {
    const text = `The disk that holds ${folder} filled up, which paused the night. Free some space: it goes on by itself with ${LEAST_BYTES / 1e6} MB.`;
    await tell(
      { type: 'note', text: 'Paused: the disk is full' },
      { type: 'needsYou', text },
      { type: 'night', set: { status: 'paused' } },
    );
  } else if (!folder && paused) {
    const status = record.status === 'paused' ? 'running' : record.status;
    await tell({ type: 'note', text: 'Resumed: the disk has room again' }, { type: 'night', set: { status } });
  }
}
