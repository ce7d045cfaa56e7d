import type { Baseline } from '../domain/evidence.js';
import { leaveOf, leaveRequests } from '../domain/leave.js';
import type { NightRecord } from '../domain/record.js';
import type { Verdict } from '../domain/verdict.js';
import { notTonight } from './card.js';
import { clockIn } from './clock.js';
import { align, truncate } from './columns.js';
import { lines, paragraphs, present } from './markdown.js';
import { objectiveStanding } from './objective.js';
import { outputOf } from './outlook.js';
import { needsYouLines } from './status.js';
import { clip, oneLine, plain } from './text.js';
import {
  duration,
  exitOf,
  firstOf,
  goalOf,
  nothingToDo,
  plural,
  RESULT_WORDS,
  shortCommit,
  testCounts,
} from './words.js';

export { renderCard } from './card.js';
export { renderStatus } from './status.js';

const INDENT = ' '.repeat(8);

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
  const requests = leaveRequests(record);
  const tasks = record.tasks.flatMap((task) => {
    const { number, title, source, dependsOn, status, note } = task;
    const facts = present([oneLine(source), dependsOn.length > 0 && `after ${dependsOn.join(', ')}`]).join(', ');
    const isOff = status === 'blocked' || status === 'skipped' || status === 'stopped';
    const goal = goalOf(task);
    const leave = leaveOf(task).join(', ');
    const wanted = requests.find((request) => request.task === number)?.leave.join(', ');
    return [
      `  ${String(number).padStart(digits)}  ${oneLine(title)} (${facts})`,
      isOff ? under + present([status, oneLine(note ?? '')]).join(': ') : goal && `${under}done when: ${oneLine(goal)}`,
      leave && `${under}may change: ${oneLine(leave)}`,
      wanted && `${under}needs leave to change: ${oneLine(wanted)}`,
    ];
  });
  return paragraphs([
    record.objective && objectiveStanding(record.objective),
    record.tasks.length > 0 ? lines([`Plan: ${plural(record.tasks.length, 'task')}`, ...tasks]) : nothingToDo(record),
    notTonight(record),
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
  const outputs = runs.map((run) => run.log && outputOf(run).replace(/^/gm, '    '));
  const failures = (at: number) => firstOf(runs[at]?.failures ?? [], 5, (name) => clip(oneLine(name), 200));
  return lines([
    `Baseline at ${oneLine(shortCommit(commit))}${runs.length === 0 ? ': nothing to run' : ''}`,
    ...align(rows).flatMap((row, at) => [`  ${row}`, ...failures(at).map((name) => `    - ${name}`), outputs[at]]),
    unusable && `  Unusable: ${oneLine(unusable.text)}\n  ${oneLine(unusable.repair)}`,
  ]);
}

/** One event as one plain line, for redirected output. */
export function renderEvent({ at, task, text }: NightRecord['timeline'][number], record: NightRecord): string {
  const slug = record.tasks.find(({ number }) => number === task)?.slug;
  const subject = task === undefined ? '' : `[${present([String(task), slug]).join(' ')}] `;
  return `${clockIn()(at).time}  ${oneLine(subject + text)}`;
}
