import {
  ActivityCancellationType,
  ActivityFailure,
  type ActivityOptions,
  proxyActivities,
  TemporalFailure,
} from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import { messageOf } from '../domain/refusal.js';

// A step that hangs fails by itself (activities/attempt.ts). One that outlasts a timeout is joined by its next attempt.
export const USUAL: ActivityOptions = {
  startToCloseTimeout: '2h',
  heartbeatTimeout: '6s',
  retry: { initialInterval: '50ms', maximumInterval: '2s' },
};

/** For origin, the forge and the record, whose outages are waited out. */
export const PATIENT: ActivityOptions = {
  scheduleToCloseTimeout: '8h',
  heartbeatTimeout: '6s',
  retry: { initialInterval: '250ms', maximumInterval: '2m' },
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
};

/** The activities, labelled for the Web UI's timeline. */
export const step = (summary: string, options = USUAL): Activities => proxyActivities({ ...options, summary });

/** Why a step failed, without Temporal's wrapping. Any other error is a fault of ours, and is thrown again. */
export function causeOf(error: unknown): string {
  if (!(error instanceof TemporalFailure)) throw error;
  return messageOf(error instanceof ActivityFailure ? (error.cause ?? error) : error);
}

/** Waits for both, also when one fails, so that no step runs on behind an ending. */
export async function together<A, B>(a: Promise<A> | A, b: Promise<B> | B): Promise<[A, B]> {
  await Promise.allSettled([a, b]);
  return [await a, await b];
}
