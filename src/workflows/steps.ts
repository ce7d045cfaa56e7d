import { ActivityFailure, type ActivityOptions, proxyActivities } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import { messageOf } from '../domain/refusal.js';
import type { Journal } from './journal.js';

// Every job has a deadline of its own, so these only bound a fault.
const USUAL: ActivityOptions = {
  startToCloseTimeout: '22 days',
  heartbeatTimeout: '6s',
  retry: { initialInterval: '50ms', maximumInterval: '2s' },
};

// GitHub's outages and rate limits, and a dropped network, are waited out.
const PATIENT: ActivityOptions = {
  scheduleToCloseTimeout: '8h',
  heartbeatTimeout: '6s',
  retry: { initialInterval: '250ms', maximumInterval: '2m' },
};

// Each workflow has its own copy of a module's state.
const task: { queue?: string; journal?: Journal } = {};

/** Keeps this workflow's steps on the worker that holds its worktree. With no queue, that is the night's own. */
export function runStepsOn(queue: string | undefined, journal: Journal): void {
  Object.assign(task, { queue, journal });
}

/** Steps on the night's own worker take the journal's events along, in their first argument. */
function steps(options: ActivityOptions): Activities {
  const activities = proxyActivities<Record<string, (...args: unknown[]) => Promise<unknown>>>(options);
  const get = (_: unknown, name: string) => {
    const call = (...args: unknown[]): Promise<unknown> => activities[name]?.(...args) as Promise<unknown>;
    const { journal } = task;
    if (!journal || options.taskQueue) return call;
    return (first: object, ...rest: unknown[]) => journal.carry((batches) => call({ ...first, batches }, ...rest));
  };
  return new Proxy({}, { get }) as Activities;
}

/** The activities, labelled for the Web UI's timeline. */
export const step = (summary: string): Activities => steps({ ...USUAL, summary, taskQueue: task.queue });

export const patientStep = (summary: string): Activities => steps({ ...PATIENT, summary, taskQueue: task.queue });

/** For what only the night's own worker has: the record, and GitHub. */
export const homeStep = (summary: string): Activities => steps({ ...PATIENT, summary });

export const { record } = proxyActivities<Activities>({ ...PATIENT, summary: 'Log' });

/** Settles when a guest has been away too long. One that only restarts takes the next attempt. */
export const attend = (taskQueue: string, absenceMs: number): Promise<void> =>
  proxyActivities<Activities>({
    summary: `Worker ${taskQueue} is here`,
    taskQueue,
    startToCloseTimeout: '22 days',
    heartbeatTimeout: absenceMs,
    scheduleToStartTimeout: Math.min(absenceMs, 10_000),
    retry: { initialInterval: '50ms', backoffCoefficient: 1 },
  }).attend();

/** The error that an activity threw, without Temporal's wrapping. */
export const causeOf = (error: unknown): string =>
  messageOf(error instanceof ActivityFailure ? (error.cause ?? error) : error);
