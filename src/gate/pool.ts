import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { gateSlots } from '../domain/slots.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir, repoDir, visibleCheckouts } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { hostsOf } from '../jobs/launch.js';
import { listJobs } from '../jobs/list.js';
import { throwIfEnded } from './ended.js';

/** A checkout in which jobs run. */
export interface Bench {
  /** What its jobs' ids start with. */
  id: string;
  dir: string;
  slot: number;
  buildCaches: string;
  /** Its own copy of setup's downloads, where setup runs again. */
  downloads?: string;
}

const leaseSchema = z.object({ nightId: z.string(), holder: z.string(), id: z.string() });

const held = new Set<string>();
const claiming = pLimit(1);
const releases = new EventEmitter().setMaxListeners(0);

/**
 * Lends `holder` one of `size` stable checkouts. The lease is on disk, so after the worker's death the holder gets the
 * same checkout and job ids, and nobody else gets it while one of those jobs runs.
 */
export async function withBench<T>(
  profile: Profile,
  holder: string,
  size: number,
  action: (bench: Bench) => Promise<T>,
): Promise<T> {
  let bench = await claiming(() => claim(profile, holder, size));
  while (!bench) {
    await nextRelease();
    throwIfEnded(profile, `${holder}.`);
    bench = await claiming(() => claim(profile, holder, size));
  }
  try {
    const result = await action(bench);
    await writeNote(leaseFile(bench.dir), null);
    return result;
  } finally {
    held.delete(bench.dir);
    releases.emit('release');
  }
}

async function claim(profile: Profile, holder: string, size: number): Promise<Bench | undefined> {
  // A command that runs beside the repository's open night keeps out of that night's checkouts.
  const inState = join((await hostsOf(profile)).length > 0 ? nightDir(profile) : repoDir(profile), 'gate');
  const root = visibleCheckouts(profile) ?? inState;
  const slots = gateSlots(profile.settings.parallel).slice(0, size);
  const places = slots
    .map((slot, index) => ({
      dir: join(root, String(index + 1), 'tree'),
      buildCaches: join(root, String(index + 1), 'builds'),
      slot,
    }))
    .filter(({ dir }) => !held.has(dir));
  const leases = await Promise.all(places.map(({ dir }) => readNote(leaseFile(dir), leaseSchema)));
  // One's own lease, then a free checkout, and last one whose holder may still come back for it.
  const rank = (lease?: z.infer<typeof leaseSchema>) =>
    lease?.nightId !== profile.nightId ? 1 : lease.holder === holder ? 0 : 2;
  const candidates = places
    .map((place, at) => ({ place, lease: leases[at] }))
    .sort((a, b) => rank(a.lease) - rank(b.lease));
  for (const { place, lease } of candidates) {
    const own = rank(lease) === 0 ? lease : undefined;
    const jobs = lease && !own ? await listJobs({ ...profile, nightId: lease.nightId }, `${lease.id}.`) : [];
    if (jobs.some(({ running }) => running)) continue;
    const id = own?.id ?? (await freshId(profile, holder));
    if (!own) await writeNote(leaseFile(place.dir), { nightId: profile.nightId, holder, id });
    held.add(place.dir);
    return { ...place, id };
  }
  return undefined;
}

// A holder that lost its checkout starts over, since what its finished jobs built is gone.
async function freshId(profile: Profile, holder: string): Promise<string> {
  const file = join(nightDir(profile), 'gate', 'leases', `${holder}.json`);
  const count = ((await readNote(file, z.number())) ?? 0) + 1;
  await writeNote(file, count);
  return count === 1 ? holder : `${holder}-${count}`;
}

// A dead worker's job announces nothing when it ends, hence the timer.
const nextRelease = (): Promise<void> =>
  new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      releases.off('release', wake);
      resolve();
    };
    const timer = setTimeout(wake, 500);
    releases.on('release', wake);
  });

const leaseFile = (dir: string): string => join(dir, '..', 'lease.json');
