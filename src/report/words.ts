import prettyMs from 'pretty-ms';
import type { CheckRun } from '../domain/evidence.js';
import type { NightRecord, TaskRecord, TaskStatus } from '../domain/record.js';
import { oneLine } from './text.js';

/** The contract's wording, whoever the reviewer is. */
export const STATUS_WORDS: Record<NightRecord['status'], string> = {
  running: 'in progress',
  paused: 'in progress',
  waiting: 'waiting for Codex',
  complete: 'complete',
  stopped: 'complete',
};

/** Unlike the log's `Status:`, this tells a pause and a stop apart. */
export const stateOf = ({ status }: NightRecord): string =>
  status === 'paused' || status === 'stopped' ? status : STATUS_WORDS[status];

export const RESULT_WORDS: Record<CheckRun['result'], string> = {
  green: 'passed',
  red: 'failed',
  flaky: 'flaky: failed, then passed',
  excused: 'failed only as on the base',
  unclear: 'failed, as on the base; new failures cannot be told',
};

const digits = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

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

const dollars = (amount: number): string => (amount > 0 && amount < 0.005 ? 'under $0.01' : `$${amount.toFixed(2)}`);

export function nightCost({ cost, billed, tokens }: NightRecord): string {
  // Sums of floats may differ in their last bits.
  const equivalent = cost - billed > 1e-9 ? cost - billed : 0;
  return [
    `${dollars(billed)} billed`,
    ...(equivalent > 0 ? [`${dollars(equivalent)} API-equivalent (on a subscription)`] : []),
    ...(tokens > 0 ? [`${plural(tokens, 'token')} with no price`] : []),
  ].join(', ');
}

/** Empty when the task has cost nothing. */
export const taskCost = ({ cost, tokens }: TaskRecord): string =>
  [...(cost > 0 ? [dollars(cost)] : []), ...(tokens > 0 ? [plural(tokens, 'token')] : [])].join(' + ');

/** For a narrow column: dollars, or else tokens. */
export const shortCost = (task: TaskRecord): string => taskCost(task.cost > 0 ? { ...task, tokens: 0 } : task);

export const sizeOf = ({ size }: TaskRecord): string =>
  size ? `${plural(size.files, 'file')}, +${size.added} −${size.removed}` : '';

export const isUnfinished = ({ status }: TaskRecord): boolean => ['blocked', 'stopped', 'skipped'].includes(status);

/** A finished task with no evidence on record has shown nothing. */
export const isUnverified = (task: TaskRecord): boolean =>
  task.evidence === 'unverified' || (task.status === 'done' && !task.evidence);

export const evidenceOf = (task: TaskRecord): string => (isUnverified(task) ? 'unverified' : (task.evidence ?? ''));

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

/** The tasks of `mergeOrder`, in that order. */
export function inMergeOrder({ tasks, mergeOrder }: NightRecord): TaskRecord[] {
  const byNumber = new Map(tasks.map((task) => [task.number, task]));
  return mergeOrder.flatMap((number) => byNumber.get(number) ?? []);
}

/** Finds the task on whose branch another is stacked. */
export function stackedOn({ tasks }: NightRecord): (task: TaskRecord) => TaskRecord | undefined {
  const byBranch = new Map(tasks.map((task) => [task.branch, task]));
  return ({ base }) => (base ? byBranch.get(base) : undefined);
}

export const isStacked = (record: NightRecord, task: TaskRecord): boolean =>
  task.base !== undefined && task.base !== record.setup.base.branch;

export function taskOf(record: NightRecord, number: number): TaskRecord {
  const task = record.tasks.find((candidate) => candidate.number === number);
  if (!task) throw new Error(`The night ${record.id} has no task ${number}.`);
  return task;
}
