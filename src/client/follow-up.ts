import { randomUUID } from 'node:crypto';
import { signalIfRunning } from '../activities/workflows.js';
import { isOpen, type NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { followUpsOf, LONGEST_REQUEST, type Request, requestSchema } from '../domain/request.js';
import { type NightRequest, openProfile } from '../home/open.js';
import type { Profile } from '../home/profile.js';
import { runnerOf } from '../home/running-nights.js';
import { createRedactor } from '../secrets/redact.js';
import { shellOfService } from '../service/files.js';
import { nightToFollow } from './find-night.js';
import { type StartOptions, startNight } from './start.js';
import { withTemporal } from './temporal.js';
import { watchNight } from './watch.js';

/**
 * Gives the latest night one more thing to do. One that has ended or only waits is reopened, with the settings as they
 * are now. Resolves with the record once that holds the request.
 */
export async function followUp(night: NightRequest, asked: Request, options?: StartOptions): Promise<NightRecord> {
  const [profile, latest] = await Promise.all([openProfile(night), nightToFollow(night)]);
  const { data: request } = requestSchema.safeParse(createRedactor(profile).deep(asked));
  if (!request) throw new Refusal(`The text must have 1 to ${LONGEST_REQUEST} characters.`, 'Say it in quotes.');
  if (request.is !== 'add') followUpsOf(latest, request);
  else if (!isOpen(latest))
    throw new Refusal('No night is running in this repository.', 'Put it in your task file, and run: nightshift start');

  const letter = { id: `request:${randomUUID()}`, request };
  const isTaken = (record: NightRecord): boolean => letter.id in record.folded;
  const working = latest.status === 'running' || latest.status === 'paused';
  if (working && (await send(profile, latest, letter))) {
    const record = await until(night, latest, (record) => isTaken(record) || !isOpen(record));
    if (isTaken(record)) return record;
  }
  const reopened = await startNight(night, { ...options, reopenFor: letter });
  const record = await until(night, reopened, (now) => now.id === reopened.id && (isTaken(now) || !isOpen(now)));
  if (record.refusal) throw new Refusal(record.refusal.text, record.refusal.repair);
  return record;
}

async function send(own: Profile, record: NightRecord, letter: unknown): Promise<boolean> {
  const runner = await runnerOf(own, record, own.home);
  if (runner.is !== 'service') return false;
  const env = await shellOfService(own.env, runner.profile.home);
  return withTemporal(env, ({ client }) => signalIfRunning(client, record.temporal.workflowId, 'request', letter));
}

async function until(
  { env }: NightRequest,
  first: NightRecord,
  holds: (now: NightRecord) => boolean,
): Promise<NightRecord> {
  let record = first;
  for await (record of watchNight(first, env)) if (holds(record)) break;
  return record;
}
