import { existsSync } from 'node:fs';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { messageOf, Refusal } from '../domain/refusal.js';
import { GitHubUnavailable } from '../github/errors.js';
import { isPresent } from '../home/checkouts.js';
import { fullFolder } from '../home/disk.js';
import { packageFile } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { Redactor } from '../secrets/redact.js';

const HEARTBEAT_MS = 1000;
const OBSTACLE_MS = 3000;
const MOST_FAULTS = 25;

const running = new Map<string, Promise<unknown>>();
/** Temporal's own count of attempts would include each restart, each sleep and each look at a full disk. */
const faults = new Map<string, number>();

/** One attempt of an activity. Nothing leaves it unredacted, and it joins an earlier attempt that still runs here. */
export async function attempt<T>(action: () => Promise<T>, redactor?: Redactor, profile?: Profile): Promise<T> {
  const context = Context.current();
  const key = `${context.info.workflowExecution?.runId}/${context.info.activityId}`;
  const result =
    (running.get(key) as Promise<T> | undefined) ?? whileInPlace(action, profile).finally(() => running.delete(key));
  running.set(key, result);
  const heart = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  try {
    const value = await result;
    faults.delete(key);
    return redactor ? redactor.deep(value) : value;
  } catch (error) {
    const text = `${messageOf(error)} ${error instanceof Refusal ? (error.repair ?? '') : ''}`.trim();
    const message = (redactor?.text(text) ?? text).slice(0, 4000);
    if (isFullDisk(error, profile) || error instanceof Moved)
      throw ApplicationFailure.create({ message, nextRetryDelay: OBSTACLE_MS });
    throw ApplicationFailure.create({
      message,
      // A step with an overall deadline is meant to wait until then.
      nonRetryable: error instanceof Refusal || (!context.info.scheduleToCloseTimeoutMs && isLastFault(key)),
      nextRetryDelay: error instanceof GitHubUnavailable ? error.retryAfterMs : undefined,
    });
  } finally {
    clearInterval(heart);
  }
}

const isFullDisk = (error: unknown, profile?: Profile): boolean =>
  (error as NodeJS.ErrnoException | undefined)?.code === 'ENOSPC' || Boolean(profile && fullFolder(profile));

function isLastFault(key: string): boolean {
  const count = (faults.get(key) ?? 0) + 1;
  faults.set(key, count);
  return count >= MOST_FAULTS && faults.delete(key);
}

class Moved extends Error {}

const missingSince = new WeakMap<Profile, number>();

/** What a step finds while its repository or our own package is away says nothing of the work, so it is done again. */
async function whileInPlace<T>(action: () => Promise<T>, profile?: Profile): Promise<T> {
  if (!profile) return action();
  const { repo } = profile;
  const assertInPlace = (): void => {
    if (profile.repo !== repo) throw new Moved('The repository has just moved.');
    if (!existsSync(packageFile('dist', 'runner.js')))
      throw new Moved('Nightshift was moved. Run: nightshift service start');
    if (isPresent(profile)) return void missingSince.delete(profile);
    const since = missingSince.get(profile) ?? Date.now();
    missingSince.set(profile, since);
    if (Date.now() - since < profile.settings.limits.night)
      throw new Moved('The repository was moved or deleted. Where it is now, run: nightshift status');
  };
  assertInPlace();
  return action().finally(assertInPlace);
}
