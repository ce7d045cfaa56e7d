import type { NightRecord, TaskRecord } from './record.js';

/** A record from before flags were stored says `--no-push` in a verdict's words, and its base may have been a `--base`. */
export const flagsOf = ({ setup }: NightRecord): NonNullable<NightRecord['setup']['flags']> =>
  setup.flags ?? {
    base: setup.base.branch,
    noPush: setup.preflight.some(({ text }) => text === 'Branches stay local, as --no-push asks.'),
  };

/** What a task takes along into another night: whether its own had `--no-push`. */
export const hadNoPush = (record: NightRecord, task: TaskRecord | undefined): boolean =>
  task?.keptLocal ?? flagsOf(record).noPush ?? false;

/**
 * Whether `--no-push` holds for a task. One that was moved off a rewritten base is on origin already, and its entry
 * under Needs you offers the retry that replaces it there.
 */
export const isKeptLocal = (record: NightRecord, task: TaskRecord | undefined): boolean =>
  !task?.movedFrom && hadNoPush(record, task);
