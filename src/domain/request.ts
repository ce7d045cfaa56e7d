import { z } from 'zod';
import type { NightEvent } from './events.js';
import type { FollowUp } from './follow-up.js';
import { findTask, type NightRecord, type TaskRecord, taskOf } from './record.js';
import { Refusal } from './refusal.js';

export const MAX_REQUEST_LENGTH = 20_000;

const text = z.string().trim().min(1).max(MAX_REQUEST_LENGTH);

/** What the user asks of a night that is planned already. */
export const requestSchema = z.discriminatedUnion('is', [
  z.object({ is: z.literal('add'), text }),
  z.object({ is: z.literal('answer'), about: z.string(), text }),
  z.object({ is: z.literal('overrule'), about: z.string(), text }),
  z.object({ is: z.literal('retry'), tasks: z.array(z.number()).min(1) }),
]);
export type Request = z.infer<typeof requestSchema>;

export interface Reopening {
  task: TaskRecord;
  followUps: FollowUp[];
  events: NightEvent[];
}

/** The tasks that a request takes up again, or a refusal that says why it cannot be met. */
export function reopeningsOf(record: NightRecord, request: Exclude<Request, { is: 'add' }>): Reopening[] {
  const reopenings =
    request.is === 'retry'
      ? request.tasks.map((number) => retry(record, findTask(record, number)))
      : [(request.is === 'answer' ? answer : overrule)(record, request.about.toUpperCase(), request.text)];
  for (const { task } of reopenings) {
    if (!task.settled) continue;
    const state = task.settled === 'merged' ? 'has merged' : 'was closed or undone';
    throw new Refusal(`Task ${task.number} ${state}, so nothing can follow on it.`, 'Write a new task for the change.');
  }
  return reopenings;
}

function answer(record: NightRecord, id: string, text: string): Reopening {
  const { task: number, symptom, needs, lifted } = entry(record.blockers, id, 'blocker');
  const task = taskOf(record, number);
  if (lifted || task.status !== 'blocked')
    throw new Refusal(`${id} no longer blocks task ${number}.`, 'See: nightshift status');
  refuseIfWaiting(record, task);
  const instruction = `This task was blocked: ${symptom}\nIt needed: ${needs}\nThe user answers: ${text}`;
  return instruct(task, { why: `your answer to ${id}` }, instruction, { type: 'answered', id, text });
}

function overrule(record: NightRecord, id: string, text: string): Reopening {
  const { task: number, question, chose } = entry(record.decisions, id, 'decision');
  if (number === undefined)
    throw new Refusal(
      `${id} is about the whole night, so there is no work to redo.`,
      'See its "To reverse" in the log.',
    );
  const instruction = `The user overrules the decision "${question}", for which "${chose}" was chosen. Redo the work that rests on it as they say: ${text}`;
  const followUp = { why: `overruling ${id}`, order: {} };
  return instruct(taskOf(record, number), followUp, instruction, { type: 'answered', id, text });
}

function retry(record: NightRecord, task: TaskRecord): Reopening {
  const { number, status } = task;
  const followUp = { why: 'your retry' };
  if (status === 'todo' || status === 'running')
    throw new Refusal(`Task ${number} has not ended yet.`, 'See: nightshift status');
  if (status === 'done') {
    const troubled = record.needsYou.some(({ id, task }) => task === number && id.startsWith('N'));
    const again = task.followUps?.map((earlier) => ({ ...earlier, failed: undefined }));
    if (troubled || again) return { task, followUps: again ?? [followUp], events: [] };
    if (task.reviewsPending) return { task, followUps: [{ why: 'its pending reviews' }], events: [] };
    throw new Refusal(`Task ${number} is done.`, 'To change it, overrule one of its decisions, or comment on its PR.');
  }
  refuseIfWaiting(record, task);
  if (status !== 'blocked') return { task, followUps: [followUp], events: [] };
  return instruct(task, followUp, 'This task was blocked. The user has seen to the cause, and wants it tried again.');
}

function instruct(task: TaskRecord, followUp: FollowUp, word: string, ...events: NightEvent[]): Reopening {
  const earlier = task.instruction ?? '';
  const instruction = earlier.includes(word) ? earlier : `${earlier}\n\n${word}`.trim().slice(-3 * MAX_REQUEST_LENGTH);
  return {
    task,
    followUps: [followUp],
    events: [...events, { type: 'task', task: task.number, set: { instruction } }],
  };
}

function refuseIfWaiting(record: NightRecord, { number, blockedBy, dependsOn }: TaskRecord): void {
  const parent = dependsOn
    .map((parent) => taskOf(record, parent))
    .find(({ status }) => status === 'blocked' || status === 'skipped' || status === 'stopped');
  if (blockedBy === 'parent' && parent)
    throw new Refusal(
      `Task ${number} only waits for task ${parent.number}, which is ${parent.status}.`,
      `Answer or retry that one, and this one follows: nightshift retry ${parent.number}`,
    );
}

function entry<T extends { id: string }>(entries: T[], id: string, kind: string): T {
  const found = entries.find((other) => other.id === id);
  if (found) return found;
  const known = entries.slice(0, 30).map((other) => other.id);
  throw new Refusal(
    `The latest night has no ${kind} ${id}.`,
    known.length > 0 ? `Name one of: ${known.join(', ')}` : `It has no ${kind}s.`,
  );
}
