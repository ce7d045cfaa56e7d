import { styleText } from 'node:util';
import type { NightRecord, TaskRecord, TaskStatus } from '../domain/record.js';
import { align, truncate } from './columns.js';
import { type Maybe, paragraphs, present } from './markdown.js';
import { oneLine } from './text.js';
import { duration, evidenceOf, nightCost, nothingToDo, STATUS_WORDS, tally, taskCost } from './words.js';

export interface StatusView {
  now: Date;
  /** Task rows are cut to this many columns. Commands, paths and links never are. */
  width?: number;
  color?: boolean;
  /** Each running task's latest action, by task number. */
  actions?: Record<number, string>;
}

type Style = Parameters<typeof styleText>[0];
const COLORS: Record<TaskStatus, Style> = {
  todo: 'dim',
  running: 'cyan',
  done: 'green',
  blocked: 'red',
  skipped: 'dim',
  stopped: 'yellow',
};

/** One screen of a night, running or ended. */
export function renderStatus(record: NightRecord, { now, width = Infinity, color, actions = {} }: StatusView): string {
  // The caller has decided about colour, so Node is not to look at stdout again.
  const paint = (style: Style, text: string) => (color ? styleText(style, text, { validateStream: false }) : text);
  const digits = record.tasks.reduce((most, { number }) => Math.max(most, String(number).length), 0);
  const rows = record.tasks.map((task) => [
    String(task.number).padStart(digits),
    task.status,
    truncate(oneLine(task.title), Math.max(12, Math.min(60, width - 52))),
    truncate(oneLine(stepOf(task)), 26),
    elapsed(task, new Date(record.finished ?? now)),
    task.cost > 0 ? taskCost({ ...task, tokens: 0 }) : taskCost(task),
  ]);
  const aligned = align(rows);
  const under = ' '.repeat(digits + 4);
  const tasks = record.tasks.flatMap((task, at) => {
    const action = task.status === 'running' && oneLine(actions[task.number] ?? '');
    return [
      truncate(`  ${aligned[at]}`, width).replace(task.status, paint(COLORS[task.status], task.status)),
      action ? paint('dim', truncate(`${under}↳ ${action}`, width)) : task.pr && paint('dim', under + oneLine(task.pr)),
    ];
  });
  const [title = '', ...notes] = present(headline(record, now));
  const [needs, ...entries] = needsYouLines(record);
  return paragraphs([
    [paint('bold', title), ...notes].join('\n'),
    needs && [paint('yellow', needs), ...entries].join('\n'),
    present(tasks).join('\n'),
    `Cost  ${nightCost(record)}\nLog   ${oneLine(record.log)}`,
  ]);
}

export function headline(record: NightRecord, now: Date): Maybe[] {
  const { status, repository, tasks, endedBy, refusal, asleepMs } = record;
  const state = status === 'paused' || status === 'stopped' ? status : STATUS_WORDS[status];
  const took = duration(new Date(record.finished ?? now).getTime() - Date.parse(record.started));
  return [
    `Nightshift on ${oneLine(repository)}: ${state} (${took}${asleepMs > 0 ? `, ${duration(asleepMs)} asleep` : ''})`,
    tasks.length > 0 ? tally(tasks) : nothingToDo(record),
    refusal ? `No task could start: ${oneLine(refusal.text)}` : endedBy && `Ended early: ${oneLine(endedBy)}`,
    refusal && oneLine(refusal.repair),
  ];
}

export function needsYouLines({ needsYou, blockers }: NightRecord): string[] {
  const patched = new Set(blockers.filter(({ patch }) => patch).map(({ id }) => id));
  const entries = needsYou.map(({ id, task, text }) => {
    const pointer = patched.has(id) ? ' (The patch is in the log.)' : '';
    return `  ${oneLine(id)}${task === undefined ? '' : ` (task ${task})`}: ${oneLine(text)}${pointer}`;
  });
  return entries.length > 0 ? ['Needs you', ...entries] : [];
}

function stepOf(task: TaskRecord): string {
  if (task.status === 'running') return task.step ?? '';
  if (task.status === 'todo') return task.dependsOn.length > 0 ? `after ${task.dependsOn.join(', ')}` : '';
  if (task.status !== 'done') return task.note ?? '';
  return present([evidenceOf(task), task.reviewsPending && 'review pending']).join(', ');
}

function elapsed({ status, started, finished }: TaskRecord, now: Date): string {
  const end = status === 'running' ? now.getTime() : finished && Date.parse(finished);
  return started && end ? duration(end - Date.parse(started)) : '';
}
