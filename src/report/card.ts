import type { NightRecord, TaskRecord } from '../domain/record.js';
import { align, truncate } from './columns.js';
import { nightCost } from './cost.js';
import { lines, type Maybe, paragraphs, present } from './markdown.js';
import { ciOf, inMergeOrder, landLeavesOut, mergeClaim } from './merging.js';
import { headline, needsYouLines } from './status.js';
import { clip, oneLine } from './text.js';
import { evidenceOf, firstOf, hasCommits, plural, settledWord } from './words.js';

/** The last thing that a watcher sees: the counts, what needs them, the links and the next commands. */
export function renderCard(record: NightRecord): string {
  const ordered = inMergeOrder(record);
  const merging = new Set(ordered);
  const rest = record.tasks.filter(
    (task) => !merging.has(task) && (task.pr || task.status === 'blocked' || task.status === 'done'),
  );
  const rows = align([...ordered, ...rest].map(cellsOf));
  const suggested = record.tasks.find(({ status, started }) => status === 'blocked' && started);
  const next = [
    ['nightshift report', 'open the page, with each diff and receipt'],
    suggested && [`nightshift logs ${suggested.number}`, `read what task ${suggested.number} tried`],
    ordered.length > 0 && ['nightshift land', 'after your review, merge in this order'],
  ].filter((row) => Array.isArray(row));
  const isEmpty = record.tasks.length === 0;
  return paragraphs([
    lines(headline(record, new Date(record.updated))),
    lines(needsYouLines(record)),
    block(
      'Merge in this order',
      present([...rows.slice(0, ordered.length), oneLine(mergeClaim(record)?.text ?? ''), landLeavesOut(record)]),
    ),
    block('Not in the merge order', rows.slice(ordered.length)),
    isEmpty && notTonight(record),
    isEmpty &&
      block(
        'Suggestions',
        firstOf(record.suggestions, 10, ({ text }) => clip(oneLine(text), 300)),
      ),
    lines([
      `Cost    ${nightCost(record)}`,
      `Log     ${oneLine(record.log)}`,
      record.temporal.ui && `Web UI  ${oneLine(record.temporal.ui)}`,
    ]),
    !isEmpty && block('Next', align(next)),
  ]);
}

export const notTonight = ({ left }: NightRecord): Maybe =>
  block(
    'Not tonight',
    firstOf(left, 10, ({ title, source, reason }) => oneLine(`${title} (${source}): ${reason}`)),
  );

const block = (title: string, rows: string[]): Maybe =>
  rows.length > 0 && lines([title, ...rows.map((row) => `  ${row}`)]);

function cellsOf(task: TaskRecord): string[] {
  const { number, title, status, reviewsPending, standing, pr, branch, pushed } = task;
  const hasWork = branch && !task.doneByUser && (status === 'done' || hasCommits(task));
  return [
    `task ${number}`,
    truncate(oneLine(title), 32),
    oneLine(pr ?? (hasWork ? `${branch} (${pushed ? 'pushed' : 'local'})` : '')),
    settledWord(task) ??
      present([
        status === 'done' ? evidenceOf(task) : status,
        reviewsPending && 'review pending',
        standing.length > 0 && plural(standing.length, 'standing finding'),
        ciOf(task),
      ]).join(', '),
  ];
}
