import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { listJobs } from '../jobs/list.js';
import { throwIfEnded } from './ended.js';

/** Turns die with their worker, and jobs do not. So an exclusive job also waits for the last one, if that still runs. */
export async function awaitLastExclusive(profile: Profile, id: string): Promise<void> {
  const file = join(nightDir(profile), 'gate', 'exclusive.json');
  const last = await readNote(file, z.string());
  const runs = async (job: string) => (await listJobs(profile, job)).some((each) => each.id === job && each.running);
  while (last && last !== id && (await runs(last))) {
    throwIfEnded(profile, id);
    await sleep(250);
  }
  await writeNote(file, id);
}
