import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bounded } from '../home/current-step.js';
import type { Profile } from '../home/profile.js';
import { wasEnded } from '../jobs/folder.js';
import { jobsDir } from '../jobs/stored.js';
import type { Opening } from '../preflight/opening.js';

/** When running work is stopped. A preview has no time to wait. */
export const nightsEnd = ({ record, clock }: Opening): number => (record.log ? clock.endsAt : 0);

/** Whether a stop or a skip has ended the jobs that this id belongs to. */
export const isCalledOff = (profile: Profile, id: string): boolean => wasEnded(join(jobsDir(profile), id));

/** A wait inside an activity, which ends when the step's jobs would. */
export async function pauseUntil(profile: Profile, id: string, time: number): Promise<void> {
  while (Date.now() < time && !isCalledOff(profile, id)) await bounded(sleep(200), 200);
}
