import { ActivityFailure, type ActivityOptions, proxyActivities } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import { messageOf } from '../domain/refusal.js';

// Every job has a deadline of its own, so these only bound a fault. An attempt is also spent on each restart.
const USUAL: ActivityOptions = {
  startToCloseTimeout: '22 days',
  heartbeatTimeout: '15s',
  retry: { initialInterval: '50ms', maximumInterval: '2s', maximumAttempts: 25 },
};

// GitHub's outages and rate limits, and a dropped network, are waited out.
const PATIENT: ActivityOptions = {
  scheduleToCloseTimeout: '8h',
  heartbeatTimeout: '15s',
  retry: { initialInterval: '250ms', maximumInterval: '2m' },
};

/** The activities, labelled for the Web UI's timeline. */
export const step = (summary: string): Activities => proxyActivities<Activities>({ ...USUAL, summary });

export const patientStep = (summary: string): Activities => proxyActivities<Activities>({ ...PATIENT, summary });

/** The error that an activity threw, without Temporal's wrapping. */
export const causeOf = (error: unknown): string =>
  messageOf(error instanceof ActivityFailure ? (error.cause ?? error) : error);
