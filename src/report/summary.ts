import type { CheckRun } from '../domain/evidence.js';
import type { NightRecord, TaskRecord } from '../domain/record.js';
import { whereabouts } from './entries.js';
import { code, inline } from './escape.js';
import { bullets, type Maybe, numbered, paragraphs, present } from './markdown.js';
import {
  duration,
  evidenceOf,
  firstOf,
  inMergeOrder,
  isStacked,
  isUnverified,
  nightCost,
  nothingToDo,
  plural,
  sizeOf,
  stackedOn,
  tally,
} from './words.js';

const MOST = 20;

/** The log's first section: the outcome, what to distrust, what to merge, and what is left behind. */
export function morningSummary(record: NightRecord): string {
  return paragraphs([
    headline(record),
    bullets(caveats(record)),
    mergeOrder(record),
    decisions(record),
    `**Cost:** ${nightCost(record)}.`,
    titled('Left behind', bullets(leftBehind(record))),
  ]);
}

function headline(record: NightRecord): string {
  const { tasks, needsYou, status } = record;
  const ids = firstOf(needsYou, 8, ({ id }) => inline(id)).join(', ');
  const needs = `${plural(needsYou.length, 'thing')} ${needsYou.length === 1 ? 'needs' : 'need'} you`;
  return present([
    needsYou.length > 0 && `**${needs}:** ${ids} ([below](#needs-you)).`,
    tasks.length > 0 ? `**${tally(tasks)}** of ${plural(tasks.length, 'task')}.` : inline(nothingToDo(record)),
    status === 'paused' && 'The night is paused: `nightshift resume` continues it.',
    status === 'waiting' && 'Only reviews are left.',
  ]).join(' ');
}

function caveats({ tasks, endedBy, refusal, status, asleepMs, setup }: NightRecord): Maybe[] {
  const flaky = (runs: CheckRun[] = []) => runs.filter(({ result }) => result === 'flaky').map((run) => run.command);
  const flakyChecks = [
    ...flaky(setup.baseline?.runs).map((command) => `${code(command)} (baseline)`),
    ...tasks.flatMap((task) => flaky(task.receipt?.runs).map((command) => `${code(command)} (task ${task.number})`)),
  ];
  const blocked = tasks.filter((task) => task.status === 'blocked');
  const unverified = tasks.filter((task) => task.status === 'done' && isUnverified(task));
  const pending = tasks.filter((task) => task.reviewsPending);
  return [
    refusal
      ? `**No task could start:** ${inline(refusal.text)} → ${inline(refusal.repair)}`
      : labelled('Ended early', endedBy ? inline(endedBy) : status === 'stopped' && 'the night was stopped'),
    labelled('Blocked', firstOf(blocked, MOST, unfinished).join('; ')),
    labelled('Finished but unverified', firstOf(unverified, MOST, named).join('; ')),
    labelled('Flaky checks', firstOf(flakyChecks, MOST, String).join(', ')),
    labelled('Review pending', firstOf(pending, MOST, named).join('; ')),
    labelled('Machine asleep', asleepMs > 0 && `${duration(asleepMs)} while there was work`),
  ];
}

function mergeOrder(record: NightRecord): Maybe {
  const parentOf = stackedOn(record);
  const line = (task: TaskRecord): string => {
    const parent = parentOf(task);
    const facts = present([
      isUnverified(task) ? '**unverified**' : evidenceOf(task),
      task.reviewsPending && 'review pending',
      task.standing.length > 0 && plural(task.standing.length, 'standing finding'),
      sizeOf(task),
      isStacked(record, task) && `stacked on ${parent ? `task ${parent.number}` : code(task.base ?? '')}`,
    ]);
    return `${whereabouts(task)} ${inline(task.title, 200)} — ${[`task ${task.number}`, ...facts].join(' · ')}`;
  };
  const ordered = new Set(record.mergeOrder);
  const others = record.tasks.filter((task) => task.status === 'done' && !ordered.has(task.number));
  return paragraphs([
    titled('Merge in this order', numbered(inMergeOrder(record).map(line))),
    titled('Done, but not in the merge order', bullets(others.map(line))),
  ]);
}

function decisions(record: NightRecord): Maybe {
  const worthALook = ['high', 'medium', undefined].flatMap((stakes) =>
    record.decisions.filter((decision) => decision.stakes === stakes),
  );
  const lines = firstOf(
    worthALook,
    5,
    ({ id, stakes, question, chose }) =>
      `${inline(id)}${stakes ? ` (${stakes} stakes)` : ''}: ${inline(question, 160)} → ${inline(chose, 120)}`,
    ' under [Decisions](#decisions)',
  );
  return titled('Decisions worth a look', bullets(lines));
}

function leftBehind({ tasks, left }: NightRecord): string[] {
  const dropped = tasks.filter(({ status }) => status === 'stopped' || status === 'skipped');
  const kept = tasks.filter(({ worktree, status }) => worktree && status !== 'running' && status !== 'todo');
  return [
    ...firstOf(
      dropped,
      MOST,
      (task) => `${task.status === 'stopped' ? 'Stopped' : 'Skipped'}: ${unfinished(task)}${reason(task.note)}`,
      ' stopped or skipped',
    ),
    ...firstOf(
      kept,
      MOST,
      (task) => `Worktree kept for task ${task.number}: ${code(task.worktree ?? '')}`,
      ' worktrees',
    ),
    ...firstOf(
      left,
      10,
      (item) => `Not tonight: ${inline(item.title, 120)} ${inline(`(${item.source})`)}${reason(item.reason)}`,
      ' items, listed in `nightshift status --json`',
    ),
  ];
}

const named = (task: TaskRecord): string => `${inline(task.title, 120)} (task ${task.number})`;
const unfinished = (task: TaskRecord): string =>
  task.pr || (task.branch && task.head && task.head !== task.baseCommit)
    ? `${named(task)}, work so far in ${whereabouts(task)}`
    : named(task);
const reason = (text?: string): string => (text ? ` — ${inline(text, 300)}` : '');
const labelled = (label: string, text: Maybe): Maybe => text && `**${label}:** ${text}`;
const titled = (title: string, list: string): Maybe => list && `**${title}**\n\n${list}`;
