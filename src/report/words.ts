import prettyMs from 'pretty-ms';
import type { CheckRun } from '../domain/evidence.js';
import { wordsAt } from '../domain/forges.js';
import { isOpen, type NightRecord, type PendingReview, type TaskRecord, type TaskStatus } from '../domain/record.js';
import { type Clock, toMinute } from './clock.js';
import { oneLine } from './text.js';

/** The contract's wording, whoever the reviewer is. */
export const STATUS_WORDS: Record<NightRecord['status'], string> = {
  running: 'in progress',
  paused: 'in progress',
  waiting: 'waiting for Codex',
  complete: 'complete',
  stopped: 'complete',
};

/** Unlike the log's `Status:`, this names the reviewer, and tells a pause and a stop apart. */
export function stateOf({ status, agents }: NightRecord): string {
  if (status === 'waiting') return `waiting for ${oneLine(agents.reviewer)}`;
  return status === 'paused' || status === 'stopped' ? status : STATUS_WORDS[status];
}

export const RESULT_WORDS: Record<CheckRun['result'], string> = {
  green: 'passed',
  red: 'failed',
  flaky: 'flaky: failed, then passed',
  excused: 'failed only as on the base',
  unclear: 'failed, as on the base; new failures cannot be told',
};

const digits = (count: number): string =>
  count < 1000 ? String(count) : String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const plural = (count: number, noun: string): string => `${digits(count)} ${noun}${count === 1 ? '' : 's'}`;

export const duration = (ms: number): string =>
  prettyMs(Math.max(0, ms), { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });

export const shortCommit = (commit: string): string => commit.slice(0, 10);

/** The first few, then how many were left out. */
export function firstOf<T>(all: T[], most: number, show: (one: T) => string, where = ''): string[] {
  const rest = all.length > most ? [`and ${digits(all.length - most)} more${where}`] : [];
  return [...all.slice(0, most).map((one) => show(one)), ...rest];
}

/** `3 done, 1 blocked, 2 stopped`. Done and blocked are given even when they are zero. */
export function tally(tasks: TaskRecord[]): string {
  const statuses: TaskStatus[] = ['done', 'blocked', 'running', 'todo', 'stopped', 'skipped'];
  return statuses
    .map((status) => ({ status, count: tasks.filter((task) => task.status === status).length }))
    .filter(({ count }, at) => count > 0 || at < 2)
    .map(({ status, count }) => `${count} ${status === 'todo' ? 'to do' : status}`)
    .join(', ');
}

/** Why a record has no tasks. */
export function nothingToDo({ planned, status, left, endedBy, setup, objective }: NightRecord): string {
  if (!planned && (status === 'running' || status === 'paused')) return 'The plan is not made yet.';
  if (!planned && (endedBy || status === 'stopped')) return 'The night ended before a plan was made.';
  if (objective) return objective.state === 'reached' ? 'The target is met.' : 'No lever was run.';
  const looked = setup.looked.length > 0 ? ` Looked in: ${firstOf(setup.looked, 20, oneLine).join(', ')}.` : '';
  return `Nothing to do: ${left.length > 0 ? 'no item is a task tonight' : 'the backlog is empty'}.${looked}`;
}

export const sizeOf = ({ size }: TaskRecord): string =>
  size ? `${plural(size.files, 'file')}, +${size.added} −${size.removed}` : '';

export const isUnfinished = ({ status }: TaskRecord): boolean => ['blocked', 'stopped', 'skipped'].includes(status);

/** A task that has merged or was closed is owed nothing any more. */
export const awaitsReview = ({ reviewsPending, settled }: TaskRecord): boolean => reviewsPending && !settled;

/** Only an open night keeps to a retry time. */
export const nextTry = (record: NightRecord, { retryAt, givenUp }: PendingReview, clock: Clock): string =>
  isOpen(record) && !givenUp ? toMinute(clock(retryAt)) : 'the next night';

/** A new branch has a head at once, and a base commit only when it first advances. */
export const hasCommits = ({ head, baseCommit, status, pushed }: TaskRecord): boolean =>
  head !== undefined && (baseCommit === undefined ? status === 'done' || pushed === true : head !== baseCommit);

/** `PR #12` */
export function pullLabel(url: string): string {
  const { pull, sign } = wordsAt(url);
  return `${pull}${/\/\d+$/.exec(url)?.[0].replace('/', ` ${sign}`) ?? ''}`;
}

/** What has become of a task since its night. */
export const settledWord = ({ settled, doneByUser }: TaskRecord): string | undefined =>
  doneByUser ? 'done by you' : settled;

/** A task that the night finished with no evidence on record has shown nothing. */
export const isUnverified = (task: TaskRecord): boolean =>
  task.evidence === 'unverified' || (task.status === 'done' && !task.evidence && !task.doneByUser);

/** The branch has moved on from the commit that was checked. */
export const uncovered = ({ head, receipt }: TaskRecord): boolean => head !== undefined && head !== receipt?.commit;

export function evidenceOf(task: TaskRecord): string {
  if (isUnverified(task)) return 'unverified';
  return task.evidence && task.receipt && uncovered(task)
    ? `${task.evidence} at an earlier commit`
    : (task.evidence ?? '');
}

/** A task's done-check with its command, or nothing. */
export const goalOf = ({ doneCheck, command }: TaskRecord): string =>
  [doneCheck, command && !doneCheck?.includes(command) && `\`${command}\``].filter(Boolean).join(' — ');

/** A decision with no stakes given may matter more than one that is known to be small. */
export const byStakes = ({ decisions }: NightRecord): NightRecord['decisions'] =>
  ['high', 'medium', undefined, 'low'].flatMap((stakes) => decisions.filter((decision) => decision.stakes === stakes));

export const exitOf = ({ exitCode }: CheckRun): string =>
  exitCode === undefined ? 'timed out or killed' : `exit ${exitCode}`;

export function testCounts({ tests }: CheckRun): string {
  if (!tests) return '';
  return (['passed', 'failed', 'excused', 'skipped'] as const)
    .filter((kind) => kind === 'passed' || tests[kind] > 0)
    .map((kind) => `${tests[kind]} ${kind}`)
    .join(', ');
}

export const whyPaused = ({ diskFull, pausedByUser }: NightRecord): string =>
  diskFull && !pausedByUser
    ? 'The night is paused until the disk has room.'
    : 'The night is paused: `nightshift resume` continues it.';

export const earlyEnd = (endedBy: string): string =>
  /^stop( --now)?$/.test(endedBy) ? 'You stopped the night' : `Ended early by ${endedBy}`;
