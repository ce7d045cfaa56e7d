import { join } from 'node:path';
import type { Profile } from '../home/profile.js';
import { wasEnded } from '../jobs/folder.js';
import { jobsDir } from '../jobs/stored.js';

/** The task was skipped or the night stopped. Thrown, so that nothing on the way up is remembered. */
export class Ended extends Error {}

/** For a job that is still waiting to start. */
export function throwIfEnded(profile: Profile, id: string): void {
  if (wasEnded(join(jobsDir(profile), id))) throw new Ended();
}
