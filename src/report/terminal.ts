import type { Baseline } from '../domain/evidence.js';
import type { NightRecord } from '../domain/record.js';
import type { Verdict } from '../domain/verdict.js';
import { clockIn } from './clock.js';
import { align, truncate } from './columns.js';
import { type Maybe, paragraphs, present } from './markdown.js';
import { headline, needsYouLines } from './status.js';
import { clip, oneLine, plain } from './text.js';
import {
  duration,
  evidenceOf,
  exitOf,
  firstOf,
  inMergeOrder,
  nightCost,
  nothingToDo,
  plural,
  RESULT_WORDS,
  shortCommit,
  testCounts,
} from './words.js';

export { renderStatus } from './status.js';

const INDENT = ' '.repeat(8);
const lines = (all: Maybe[]): string => present(all).join('\n');

/** Preflight, one verdict a line, with its repair under it. No renderer here ends in a newline. */
export const renderVerdicts = (verdicts: Verdict[]): string =>
  verdicts
    .map(({ verdict, text, repair }) => {
      const said = lines([plain(text).trim(), repair && plain(repair).trim()]);
      return verdict.padEnd(INDENT.length) + said.replaceAll('\n', `\n${INDENT}`);
    })
    .join('\n');

/** What the night will do, and what already needs the user before bed. */
export function renderPlan(record: NightRecord): string {
  const digits = record.tasks.reduce((most, { number }) => Math.max(most, String(number).length), 0);
  const under = ' '.repeat(digits + 4);
  const tasks = record.tasks.flatMap(({ number, title, source, dependsOn, status, note, doneCheck, command }) => {
    const facts = present([oneLine(source), dependsOn.length > 0 && `after ${dependsOn.join(', ')}`]).join(', ');
    const isOff = status === 'blocked' || status === 'skipped' || status === 'stopped';
    const goal = present([doneCheck, command && !doneCheck?.includes(command) && `\`${command}\``]).join(' — ');
    return [
      `  ${String(number).padStart(digits)}  ${oneLine(title)} (${facts})`,
      isOff ? under + present([status, oneLine(note ?? '')]).join(': ') : goal && `${under}done when: ${oneLine(goal)}`,
    ];
  });
  const left = firstOf(record.left, 10, ({ title, source, reason }) => oneLine(`${title} (${source}): ${reason}`));
  return paragraphs([
    record.tasks.length > 0 ? lines([`Plan: ${plural(record.tasks.length, 'task')}`, ...tasks]) : nothingToDo(record),
    left.length > 0 && lines(['Not tonight', ...left.map((line) => `  ${line}`)]),
    lines(needsYouLines(record)),
  ]);
}

export function renderBaseline({ commit, runs, unusable }: Baseline): string {
  const rows = runs.map((run) => [
    truncate(oneLine(run.command), 60),
    RESULT_WORDS[run.result],
    duration(run.ms),
    present([run.exitCode !== 0 && exitOf(run), testCounts(run)]).join('; '),
  ]);
  const failures = (at: number) => firstOf(runs[at]?.failures ?? [], 5, (name) => clip(oneLine(name), 200));
  return lines([
    `Baseline at ${oneLine(shortCommit(commit))}${runs.length === 0 ? ': nothing to run' : ''}`,
    ...align(rows).flatMap((row, at) => [`  ${row}`, ...failures(at).map((name) => `    - ${name}`)]),
    unusable && `  Unusable: ${oneLine(unusable.text)}\n  ${oneLine(unusable.repair)}`,
  ]);
}

/** The last thing that a watcher sees: the counts, what needs them, the links and the next commands. */
export function renderCard(record: NightRecord): string {
  const ordered = inMergeOrder(record);
  const merging = new Set(ordered);
  const rest = record.tasks.filter((task) => !merging.has(task) && (task.pr || task.status === 'blocked'));
  const rows = (tasks: NightRecord['tasks']) =>
    align(
      tasks.map((task) => [
        `task ${task.number}`,
        truncate(oneLine(task.title), 40),
        present([
          task.status === 'done' ? evidenceOf(task) : task.status,
          task.reviewsPending && 'review pending',
        ]).join(', '),
        oneLine(task.pr ?? (task.branch ? `${task.branch} (${task.pushed ? 'pushed' : 'local'})` : '')),
      ]),
    ).map((row) => `  ${row}`);
  const suggested = record.tasks.find(({ status, started }) => status === 'blocked' && started) ?? ordered[0];
  const next = align([
    ['nightshift status', 'see every task'],
    ...(suggested ? [[`nightshift logs ${suggested.number}`, `read what task ${suggested.number} did`]] : []),
    ...(ordered.length > 0 ? [['nightshift tick', 'after merging, tick the items off']] : []),
  ]);
  return paragraphs([
    lines(headline(record, new Date(record.updated))),
    lines(needsYouLines(record)),
    ordered.length > 0 && lines(['Merge in this order', ...rows(ordered)]),
    rest.length > 0 && lines(['Not in the merge order', ...rows(rest)]),
    lines([
      `Cost    ${nightCost(record)}`,
      `Log     ${oneLine(record.log)}`,
      record.temporal.ui && `Web UI  ${oneLine(record.temporal.ui)}`,
    ]),
    lines(['Next', ...next.map((line) => `  ${line}`)]),
  ]);
}

/** One event as one plain line, for redirected output. */
export function renderEvent({ at, task, text }: NightRecord['timeline'][number], record: NightRecord): string {
  const slug = record.tasks.find(({ number }) => number === task)?.slug;
  const subject = task === undefined ? '' : `[${present([String(task), slug]).join(' ')}] `;
  return `${clockIn()(at).time}  ${oneLine(subject + text)}`;
}
