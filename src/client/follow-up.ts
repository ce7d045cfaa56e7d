import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, WorkflowNotFoundError, WorkflowUpdateFailedError } from '@temporalio/client';
import { stampOf } from '../domain/keyless.js';
import { locate, subjectOf } from '../domain/open-work.js';
import { isOpen, type NightRecord } from '../domain/record.js';
import { messageOf, REFUSAL, Refusal } from '../domain/refusal.js';
import {
  effectOf,
  MAX_REQUEST_LENGTH,
  needsNight,
  type Request,
  refuseIfUnfilled,
  requestSchema,
} from '../domain/request.js';
import { type NightRequest, openProfile } from '../home/open.js';
import type { Profile } from '../home/profile.js';
import { runnerOf } from '../home/running-nights.js';
import { readRecords } from '../record/store.js';
import { createRedactor } from '../secrets/redact.js';
import type { Temporal } from '../service/connect.js';
import { isEncrypted, shellOfService } from '../service/files.js';
import { followUpUpdate, NIGHT_CLOSING } from '../workflows/messages.js';
import { amendRecord } from './amend-record.js';
import { nightToFollow } from './find-night.js';
import { flagsToReopen, type Subject } from './kept-flags.js';
import { LeaseHeld } from './lease.js';
import type { StartOptions } from './opening.js';
import { startNight } from './start.js';
import { withTemporal } from './temporal.js';

const RETRY_MS = 200;
const CLOSING_MS = 120_000;
/** A night that reuses its baseline answers sooner than this. */
const OPENING_MS = 1500;
/** Temporal's name for the failure of an update whose workflow ended first. */
const RUN_ENDED = 'AcceptedUpdateCompletedWorkflow';

/** A request that is sent again under the same id is carried out once. */
interface SentRequest {
  id: string;
  request: Request;
  /** A night that fails on it is not reopened again and again. */
  reopened?: boolean;
}

export interface FollowUpOptions extends StartOptions {
  /** Hears the numbers of the tasks that the request made, reopened or ended. */
  onTaken?: (tasks: number[]) => void;
  /**
   * Does not wait for a night that is still running its baseline. `onTaken` is then not called: the night holds the
   * request, and its log will say if it refuses it.
   */
  mayQueue?: boolean;
}

/**
 * Gives the latest night one more thing to do. One that has ended or only waits is reopened, with its own flags and the
 * settings as they are now, unless the request needs no work. It takes over an earlier night's task for that. Resolves
 * with the record once that holds the request, and throws a `Refusal` if the night refuses it.
 */
export async function followUp(night: NightRequest, asked: Request, options?: FollowUpOptions): Promise<NightRecord> {
  const profile = await openProfile(night);
  const { data: request } = requestSchema.safeParse(createRedactor(profile).deep(asked));
  if (!request) throw new Refusal(`The text must have 1 to ${MAX_REQUEST_LENGTH} characters.`, 'Say it in quotes.');
  refuseIfUnfilled(request);
  const sent: SentRequest = { id: randomUUID(), request };
  // The night may close or be replaced under a request, and another command may reopen it first.
  for (let deadline: number | undefined; ; await sleep(RETRY_MS)) {
    try {
      return await deliver(night, profile, sent, options);
    } catch (error) {
      deadline ??= Date.now() + CLOSING_MS;
      if (!missedTheNight(error) || Date.now() > deadline) throw asRefusal(error);
    }
  }
}

/** Gives the record that holds the request. */
async function deliver(
  night: NightRequest,
  profile: Profile,
  sent: SentRequest,
  options?: FollowUpOptions,
): Promise<NightRecord> {
  const { request } = sent;
  const latest = await nightToFollow(night);
  if (request.is === 'add' && !isOpen(latest))
    throw new Refusal('No night is running in this repository.', 'Put it in your task file, and run: nightshift start');
  let about: Subject = { record: latest };
  if (request.is !== 'add') {
    const { record, request: asked } = locate(await readRecords(profile), latest, request);
    const subject = subjectOf(record, asked);
    about = { record, task: subject };
    // Nothing is paid for a request that the record already shows to be wrong.
    const effect = effectOf(record, asked);
    if (!isOpen(record) && !needsNight(record, effect)) {
      await amendRecord(profile, record, effect.events);
      options?.onTaken?.(subject ? [subject.number] : []);
      return record;
    }
  }

  const working = latest.status === 'running' || latest.status === 'paused';
  const runner = working ? await runnerOf(profile, latest, profile.home) : undefined;
  const served = runner?.is === 'service';
  if (!served && sent.reopened) throw new Refusal('The night ended before it answered.', 'See: nightshift status');
  const env = served ? await shellOfService(profile.env, runner.profile.home) : profile.env;
  const reopen = async (): Promise<NightRecord> => {
    const kept = await flagsToReopen(profile, latest, about);
    const [choices, overrides] = [
      { ...kept.choices, ...night.choices },
      { ...kept.overrides, ...night.overrides },
    ];
    return startNight({ ...night, choices, overrides }, { ...options, reopen: true });
  };
  const { temporal } = served ? latest : await reopen();
  sent.reopened ||= !served;
  const mayLeave = options?.mayQueue === true && !(served && latest.underWay);
  const tasks = await withTemporal(env, (connected) => send(connected, temporal.workflowId, sent, mayLeave));
  if (tasks) options?.onTaken?.(tasks);
  return nightToFollow(night);
}

/** Gives nothing if it `mayLeave`, and the night has accepted the request and is slow to answer. */
async function send(
  { client, service }: Temporal,
  workflowId: string,
  sent: SentRequest,
  mayLeave: boolean,
): Promise<number[] | undefined> {
  const { id: updateId, request } = sent;
  const runId = isEncrypted(service) ? (await client.workflow.getHandle(workflowId).describe()).runId : undefined;
  const stamped = runId ? { ...request, stamp: stampOf(runId, updateId) } : request;
  const handle = client.workflow.getHandle(workflowId, runId);
  if (!mayLeave) return handle.executeUpdate(followUpUpdate, { args: [stamped], updateId });
  const update = await handle.startUpdate(followUpUpdate, { args: [stamped], updateId, waitForStage: 'ACCEPTED' });
  const patience = AbortSignal.timeout(OPENING_MS);
  return client
    .withAbortSignal(patience, () => update.result())
    .catch((error) => {
      if (!patience.aborted || error instanceof WorkflowUpdateFailedError) throw error;
      return undefined;
    });
}

const failureOf = (error: unknown): ApplicationFailure | undefined =>
  error instanceof WorkflowUpdateFailedError && error.cause instanceof ApplicationFailure ? error.cause : undefined;

const missedTheNight = (error: unknown): boolean =>
  error instanceof LeaseHeld ||
  error instanceof WorkflowNotFoundError ||
  [NIGHT_CLOSING, RUN_ENDED].includes(failureOf(error)?.type ?? '');

function asRefusal(error: unknown): unknown {
  const failure = failureOf(error);
  if (failure?.type === REFUSAL) return new Refusal(failure.message, failure.details?.[0] as string | undefined);
  if (!failure && !(error instanceof WorkflowNotFoundError)) return error;
  return new Refusal(`The night ended before it answered: ${messageOf(failure ?? error)}`, 'See: nightshift status');
}
