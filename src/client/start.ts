import { rm } from 'node:fs/promises';
import type { NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { hasCommits } from '../git/locate.js';
import { type NightRequest, openProfile } from '../home/open.js';
import { nightDir } from '../home/paths.js';
import type { StartOptions } from './opening.js';
import { openTemporal } from './temporal.js';

/** Starts a night and gives its first record; `watchNight` gives the rest. */
export async function startNight(request: NightRequest, options: StartOptions = {}): Promise<NightRecord> {
  const profile = await openProfile(request);
  if (!(await hasCommits(profile)))
    throw new Refusal(
      `${profile.repo} has no commits, so there is nothing to branch from.`,
      'Run: git add -A && git commit',
    );
  const connecting = openTemporal(profile.env, options.progress);
  connecting.catch(() => {});
  try {
    // Loaded only now, so that a cold service starts meanwhile.
    const { openNight } = await import('./opening.js');
    return await openNight(profile, connecting, options, request.overrides);
  } catch (error) {
    if (error instanceof Refusal) await rm(nightDir(profile), { recursive: true, force: true });
    throw error;
  } finally {
    // A service that is half started could not be stopped.
    await (await connecting.catch(() => undefined))?.client.connection.close();
  }
}
