import type { NightRecord, TaskRecord } from './record.js';

/**
 * Whether `--no-push` holds for a task. One that was moved off a rewritten base is on origin already, and its entry
 * under Needs you offers the retry that replaces it there.
 */
export const isKeptLocal = ({ setup }: NightRecord, task: TaskRecord | undefined): boolean =>
  !task?.movedFrom && (task?.keptLocal ?? setup.flags?.noPush ?? false);
