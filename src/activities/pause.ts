import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { readNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { wasEnded } from '../jobs/folder.js';
import { jobsDir } from '../jobs/stored.js';

/** When running work is stopped. A preview has no time to wait. */
export const nightsEnd = async (profile: Profile): Promise<number> =>
  (await readNote(join(nightDir(profile), 'clock.json'), z.object({ endsAt: z.number() })))?.endsAt ?? 0;

/** Whether a stop or a skip has ended the jobs that this id belongs to. */
export const isCalledOff = (profile: Profile, id: string): boolean => wasEnded(join(jobsDir(profile), id));

/** A wait inside an activity, which ends when the step's jobs would. */
export async function pauseUntil(profile: Profile, id: string, time: number): Promise<void> {
  while (Date.now() < time && !isCalledOff(profile, id)) await sleep(200);
}
