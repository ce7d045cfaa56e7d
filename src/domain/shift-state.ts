import type { Card } from './board.js';
import type { Rehearsal } from './rehearsal.js';
import type { Limit } from './task.js';

/** All that a night remembers between its decisions. Plain data, so that it survives continue-as-new. */
export interface ShiftState {
  cards: Card[];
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
  lookedAt: number;
  /** Nothing starts while it looks again. */
  looking?: boolean;
  rehearsal?: Rehearsal;
  /** The night makes its own tasks, and may have more to make. */
  rounds?: boolean;
  /** Other machines' workers: the slots of each, by its task queue. */
  guests: Record<string, number>;
}

export const newShift = (now: number): ShiftState => ({
  cards: [],
  paused: false,
  blockedInARow: 0,
  durations: [],
  reviewerAt: 0,
  misses: 0,
  lookedAt: now,
  guests: {},
});
