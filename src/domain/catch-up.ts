import type { PendingReview } from './record.js';
import type { SchedulerState } from './scheduler-state.js';
import type { TaskGraph, TaskState } from './task-graph.js';

const LONGEST_BACKOFF_MS = 3_600_000;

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
  if (!pending) {
    if (caughtUp || state.reviewerAt <= now) Object.assign(state, { reviewerAt: 0, misses: 0 });
    return;
  }
  state.misses += caughtUp ? 1 : 0;
  const backoff = caughtUp ? Math.min(retryMs * 2 ** (state.misses - 1), LONGEST_BACKOFF_MS) : 0;
  // A time that the reviewer named is kept to, but one that has passed is no reason to ask without a pause.
  const pause = pending.named ? Math.min(backoff, 250 * 2 ** state.misses) : backoff;
  state.reviewerAt = Math.max(state.reviewerAt, Date.parse(pending.retryAt), now + pause);
}
