import { rm } from 'node:fs/promises';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { removeCheckouts } from '../home/remove.js';
import { endJobs } from './end.js';
import { interruptible } from './interrupt.js';
import { bringServices } from './services.js';

// Jobs are detached, so the end of this process alone would leave them running.

/** For a command that runs jobs outside any night. However it ends, so do they and the services. */
export const withJobs = <T>(profile: Profile, action: () => Promise<T>): Promise<T> =>
  interruptible(action, { halt: () => endJobs(profile, ''), release: () => clearUp(profile) });

/** For the jobs that come before a night, which takes over their folder unless a signal ends the command. */
export const withJobsUntilInterrupt = <T>(profile: Profile, action: () => Promise<T>): Promise<T> =>
  interruptible(action, {
    halt: () => endJobs(profile, ''),
    release: async (interrupted) => (interrupted ? clearUp(profile) : undefined),
  });

async function clearUp(profile: Profile): Promise<void> {
  try {
    await endJobs(profile, '').finally(() => bringServices(profile, 'down'));
  } finally {
    await removeCheckouts(profile);
    await rm(nightDir(profile), { recursive: true, force: true, maxRetries: 3 });
  }
}
