import type { PendingReview } from './record.js';
import type { Refused } from './refusal.js';
import type { Rehearsal } from './rehearsal.js';
import type { Limit, NightRef, Rules } from './task.js';
import type { TaskGraph, TaskState } from './task-graph.js';

export interface NightInput {
  night: NightRef;
  rules: Rules;
  /** With an empty backlog there is only the log to write. */
  hasWork: boolean;
  /** Its tasks get PRs, whose CI is to be watched. */
  hasPulls: boolean;
  /** When the planner's limit resets, if no task could run before then either. */
  planAt?: number;
  /** It had finished, and is open again for a request. */
  reopened?: boolean;
  /** The run of another workflow version whose place it takes. */
  upgradedFrom?: string;
  /** Set when the night continues as new. */
  state?: SchedulerState;
}

/** What a night's workflow returns. */
export interface NightResult {
  status: 'complete' | 'stopped';
  endedBy?: string;
  /** The tasks' numbers, by how they ended. */
  tasks: Partial<Record<TaskState['status'], number[]>>;
}

/** All that a night remembers between its decisions. Plain data, so that it survives continue-as-new. */
export interface SchedulerState {
  tasks: TaskState[];
  /** The plan and the baseline are in. */
  opened: boolean;
  /** Why no task could start. */
  refusal?: Refused;
  /** The tasks that the user skipped before the plan was in. */
  earlySkips: (string | number)[];
  /** The latest signals that had no effect, each with its reason. */
  ignored: string[];
  paused: boolean;
  /** Why no more tasks start. After a `hard` one the night waits for no reviews either. */
  limit?: Limit;
  /** The user asked for the stop. */
  stopped?: boolean;
  /** Set when running tasks are to be ended too. */
  stopNow?: string;
  blockedInARow: number;
  /** How long tonight's finished tasks took. */
  durations: number[];
  /** When the reviewer may be asked again; 0 once it has answered. */
  reviewerAt: number;
  /** Catch-ups in a row that found it still away. */
  misses: number;
  /** When the night last looked at its repository and backlog. */
  refreshedAt: number;
  /** Nothing starts until it has looked again. */
  stale?: boolean;
  rehearsal?: Rehearsal;
  /** The night makes its own tasks, and may have more to make. */
  rounds?: boolean;
  /** Other machines' workers: the slots of each, by its task queue. */
  guests: Record<string, number>;
}

export const newSchedulerState = (now: number): SchedulerState => ({
  tasks: [],
  opened: false,
  earlySkips: [],
  ignored: [],
  paused: false,
  blockedInARow: 0,
  durations: [],
  reviewerAt: 0,
  misses: 0,
  refreshedAt: now,
  guests: {},
});

/** Forgets a guest that is gone, and gives the tasks whose workflows still wait on it. */
export function loseGuest({ guests, tasks }: SchedulerState, worker: string): TaskState[] {
  delete guests[worker];
  const held = tasks.filter((task) => task.worker === worker);
  for (const task of held) strand(task);
  return held.filter(({ open }) => open);
}

/** Only what origin has is left of a gone worker's task. */
export function strand(task: TaskState): void {
  task.stranded = true;
  if (task.open) return;
  Object.assign(task, { worker: undefined, shared: undefined });
  if (task.status !== 'done') Object.assign(task, { progress: undefined, head: undefined });
}

const MAX_BACKOFF_MS = 3_600_000;

/** The tasks that may ask for their owed reviews now. The oldest asks alone until the reviewer has answered. */
export function catchUps({ reviewerAt }: SchedulerState, graph: TaskGraph, now: number): TaskState[] {
  const waiting = graph.awaitingReview();
  if (reviewerAt > now || (reviewerAt > 0 && waiting.some(({ open }) => open))) return [];
  const since = ({ progress }: TaskState): string => progress?.pending?.since ?? '';
  return waiting.filter(({ open }) => !open).sort((a, b) => since(a).localeCompare(since(b)));
}

/** What a published task's run says of when to ask the reviewer next. `caughtUp` runs were made for that. */
export function learnOfReviewer(
  state: SchedulerState,
  pending: PendingReview | undefined,
  { caughtUp, now, retryMs }: { caughtUp: boolean; now: number; retryMs: number },
): void {
  if (pending?.givenUp) return;
  if (!pending) {
    if (caughtUp || state.reviewerAt <= now) Object.assign(state, { reviewerAt: 0, misses: 0 });
    return;
  }
  state.misses += caughtUp ? 1 : 0;
  const backoff = caughtUp ? Math.min(retryMs * 2 ** (state.misses - 1), MAX_BACKOFF_MS) : 0;
  // A time that the reviewer named is kept to, but one that has passed is no reason to ask without a pause.
  const pause = pending.named ? Math.min(backoff, 250 * 2 ** state.misses) : backoff;
  state.reviewerAt = Math.max(state.reviewerAt, Date.parse(pending.retryAt), now + pause);
}
