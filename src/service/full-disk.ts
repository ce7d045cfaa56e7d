import type { Night } from '../activities/night.js';
import { isOpen } from '../domain/record.js';
import { fullFolder, LEAST_BYTES, tendReserve } from '../home/disk.js';
import { recordsDir } from '../home/paths.js';

/** Says in the record that a full disk holds the night up, and that it no longer does. The steps wait by themselves. */
export async function watchDisk({ profile, store }: Night): Promise<void> {
  const { record } = store;
  if (!isOpen(record)) return;
  tendReserve(recordsDir(profile.repo));
  const folder = fullFolder(profile);
  const sender = `disk:${Date.now()}`;
  if (folder && !record.diskFull && record.status !== 'waiting') {
    const text = `The disk that holds ${folder} filled up, which paused the night. Free some space: it goes on by itself with ${LEAST_BYTES / 1e6} MB.`;
    await store.add(
      sender,
      { type: 'note', text: 'Paused: the disk is full' },
      { type: 'needsYou', topic: 'disk', text },
      { type: 'disk', full: true },
    );
  } else if (!folder && record.diskFull) {
    const text = record.pausedByUser ? 'The disk has room again' : 'Resumed: the disk has room again';
    await store.add(sender, { type: 'note', text }, { type: 'resolved', topic: 'disk' }, { type: 'disk', full: false });
  }
}
