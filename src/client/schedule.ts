import { DAYS, type Day } from '../domain/days.js';
import type { NightRecord } from '../domain/record.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import { locateRepo } from '../git/locate.js';
import { type Checkout, isPresent, repositoryId, userCheckouts } from '../home/checkouts.js';
import { type NightRequest, openProfile } from '../home/open.js';
import { type Env, homeDir, repoIdOf } from '../home/paths.js';
import { deleteSchedule, readSchedule, scheduleIds } from '../home/schedules.js';
import type { Progress } from '../home/tools.js';
import { type Calendar, handleOf, putSchedule, restoreSchedules, unlessMissing } from '../service/schedules.js';
import { withTemporal } from './temporal.js';

export interface ListedSchedule {
  id: string;
  repo?: string;
  at?: string;
  days?: Day[];
  timeZone?: string;
  /** ISO time. */
  next?: string;
  /** Why it starts no night. */
  problem?: string;
}

/** Has the request started as a night at `at` (such as 23:00) in this process's time zone. One for each time of day. */
export async function addSchedule(
  request: NightRequest,
  { at, days = [...DAYS] }: { at: string; days?: Day[] },
  progress?: Progress,
): Promise<ListedSchedule & { replaced: boolean }> {
  const profile = await openProfile(request);
  const time = at.padStart(5, '0');
  const suffix = `-${time.replace(':', '')}`;
  const earlier = (await schedulesOf(profile.home, profile)).find((id) => id.endsWith(suffix));
  const id = earlier ?? profile.repoId + suffix;
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  if (!timeZone || timeZone === 'Etc/Unknown')
    throw new Refusal('This shell has no named time zone.', 'Set TZ to one, such as Europe/Berlin.');
  const replaced = earlier !== undefined;
  return withCalendar(request.env, progress, async (calendar) => {
    await putSchedule(calendar, { id, at: time, days, timeZone, profile, overrides: request.overrides ?? {} });
    return { ...(await describe(calendar, id)), replaced };
  });
}

/** The schedules of all repositories. */
export async function listSchedules(env: Env, progress?: Progress): Promise<ListedSchedule[]> {
  const ids = await scheduleIds(homeDir(env));
  if (ids.length === 0) return [];
  return withCalendar(env, progress, async (calendar) => {
    await restoreSchedules(calendar);
    return Promise.all(ids.map((id) => describe(calendar, id)));
  });
}

/** Removes a schedule, by default the repository's only one, and gives its id. A running night goes on. */
export async function removeSchedule(request: NightRequest, given?: string, progress?: Progress): Promise<string> {
  const home = homeDir(request.env);
  const ids = await scheduleIds(home);
  const id = given ?? (await onlyOne(request));
  if (!ids.includes(id)) throw new Refusal(`There is no schedule ${id}.`, 'See: nightshift schedule list');
  await withCalendar(request.env, progress, (calendar) => handleOf(calendar, id).delete().catch(unlessMissing));
  await deleteSchedule(home, id);
  return id;
}

/** Starts a schedule's night now, as if its command were typed again in the shell that added it. */
export async function runSchedule(env: Env, id: string): Promise<NightRecord> {
  const { profile, overrides } = await readSchedule(homeDir(env), id);
  const { startNight } = await import('./start.js');
  // That shell may have named the home by a relative path.
  const saved = { ...profile.env, NIGHTSHIFT_HOME: profile.home };
  return startNight({ repo: profile.repo, env: saved, choices: profile.choices, overrides });
}

async function onlyOne({ repo: folder, env }: NightRequest): Promise<string> {
  const checkout = await locateRepo(folder, env);
  const { repo } = checkout;
  const [id, ...more] = await schedulesOf(homeDir(env), checkout);
  if (!id) throw new Refusal(`${repo} has no schedule.`, 'See: nightshift schedule list');
  if (more.length === 0) return id;
  throw new Refusal(`${repo} has several schedules: ${[id, ...more].join(', ')}`, 'Run: nightshift schedule remove ID');
}

/** The ids of a repository's schedules, from whichever of its checkouts they were added. */
async function schedulesOf(home: string, checkout: Checkout): Promise<string[]> {
  const prefixes = [repositoryId(checkout), ...(await userCheckouts(checkout)).map((repo) => repoIdOf(repo))];
  return (await scheduleIds(home)).filter((id) => prefixes.some((prefix) => id.startsWith(`${prefix}-`)));
}

async function describe(calendar: Calendar, id: string): Promise<ListedSchedule> {
  try {
    const { profile, at, days, timeZone } = await readSchedule(calendar.home, id);
    const listed = { id, repo: profile.repo, at, days, timeZone };
    if (!isPresent(profile))
      return {
        ...listed,
        problem: `Its checkout is gone. Add it again where that is now, and run: nightshift schedule remove ${id}`,
      };
    const found = await handleOf(calendar, id).describe().catch(unlessMissing);
    if (!found || found.state.paused)
      return { ...listed, problem: `It was ${found ? 'paused' : 'deleted'} in Temporal. Add it again, or remove it.` };
    return { ...listed, next: found.info.nextActionTimes[0]?.toISOString() };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { id, problem: `${messageOf(error)}. ${error.repair}` };
  }
}

async function withCalendar<T>(
  env: Env,
  progress: Progress | undefined,
  use: (calendar: Calendar) => Promise<T>,
): Promise<T> {
  return withTemporal(
    env,
    ({ client, service }) => use({ home: homeDir(env), client, queue: service.queue }),
    progress,
  );
}
