import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { isOpen } from '../domain/record.js';
import { messageOf } from '../domain/refusal.js';
import { fullFolder, MIN_BYTES, tendReserve } from '../home/disk.js';
import { recordsDir } from '../home/paths.js';
import { pruneNights } from '../home/prune.js';
import type { Night } from '../night/night.js';
import type { Nights } from '../night/nights.js';
import { keepAwake } from './awake.js';
import { restoreSchedules } from './schedules.js';
import { watchNights } from './watch-nights.js';

const WATCH_MS = 2000;
const ASLEEP_MS = 10_000;
const PRUNE_MS = 3_600_000;

/** What the worker does beside its activities, for as long as it lives. */
export async function keepWatch(nights: Nights, client: Client, queue: string): Promise<never> {
  // A log on a full disk is no reason to end.
  process.stderr.on('error', () => {});
  restoreSchedules({ home: nights.home, client, queue }).catch(report);
  let letSleep: (() => void) | undefined;
  let working: Night[] = [];
  onWaking((ms) => {
    for (const { store } of working) store.mention(`asleep:${Date.now()}`, { type: 'asleep', ms });
  });
  const prune = (): Promise<void> => pruneNights(nights.home).catch(report);
  setTimeout(prune, 60_000);
  setInterval(prune, PRUNE_MS);

  for (;;) {
    const open = await watchNights(nights, client);
    working = open.filter(({ store }) => store.record.status === 'running' && store.mayWrite);
    for (const night of working) noteRestart(night);
    for (const night of open) await watchDisk(night).catch(report);
    for (const { store } of open) await store.mend().catch(report);
    if (working.length === 0) letSleep?.();
    letSleep = working.length > 0 ? (letSleep ?? keepAwake()) : undefined;
    await sleep(WATCH_MS);
  }
}

/** A night that had been written to before this process began has lost a worker. */
function noteRestart({ store }: Night): void {
  const sender = `worker:${Math.round(performance.timeOrigin)}`;
  const first = store.record.timeline[0];
  if (first && Date.parse(first.at) < performance.timeOrigin && !store.has(sender))
    store.mention(sender, { type: 'restarted' });
}

function onWaking(tell: (asleepMs: number) => void): void {
  let last = Date.now();
  setInterval(() => {
    const ms = Date.now() - last - WATCH_MS;
    last = Date.now();
    if (ms > ASLEEP_MS) tell(ms);
  }, WATCH_MS);
}

const report = (error: unknown): void => console.error(messageOf(error));

/** Says in the record that a full disk holds the night up, and that it no longer does. The steps wait by themselves. */
async function watchDisk({ profile, store }: Night): Promise<void> {
  const { record } = store;
  if (!isOpen(record)) return;
  tendReserve(recordsDir(profile.repo));
  const folder = fullFolder(profile);
  const sender = `disk:${Date.now()}`;
  if (folder && !record.diskFull && record.status !== 'waiting') {
    const text = `The disk that holds ${folder} filled up, which paused the night. Free some space: it goes on by itself with ${MIN_BYTES / 1e6} MB.`;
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
