import { z } from 'zod';
import { acceptanceOf, acceptedFollowUps, isPlainYes, REFUSED_WORK_TOPIC } from './accept.js';
import { BOUNDARY_QUESTION, OVERNIGHT } from './decisions.js';
import { doneByUserEvents } from './endings.js';
import type { NightEvent } from './events.js';
import { commentsFollowUp, type FollowUp, type Thread } from './follow-up.js';
import { isTracked } from './names.js';
import { type Blocker, findTask, type NightRecord, type TaskRecord, taskOf } from './record.js';
import { Refusal } from './refusal.js';

export const MAX_REQUEST_LENGTH = 20_000;

/** Stands for the user's words in a command that is offered. */
export const PLACEHOLDER = '…';

const text = z.string().trim().min(1).max(MAX_REQUEST_LENGTH);
/** By its number in the latest night, or by its slug. */
const task = z.union([z.number(), z.string()]);

/** What the user asks of a night that is planned already. */
export const requestSchema = z.discriminatedUnion('is', [
  z.object({ is: z.literal('add'), text }),
  z.object({ is: z.literal('answer'), about: z.string(), text }),
  z.object({ is: z.literal('overrule'), about: z.string(), text }),
  z.object({ is: z.literal('accept'), about: z.string() }),
  z.object({ is: z.literal('done'), task }),
  z.object({ is: z.literal('retry'), tasks: z.array(task).min(1) }),
  /** With no text, it takes up the open comments on the task's PR. */
  z.object({ is: z.literal('fix'), task, text: text.optional(), at: z.string().max(1000).optional() }),
]);
export type Request = z.infer<typeof requestSchema>;

interface Reopening {
  task: TaskRecord;
  followUps: FollowUp[];
  events: NightEvent[];
}

/** What a request does to a record. */
export interface Effect {
  /** The tasks that it takes up again. */
  reopenings: Reopening[];
  /** Those that belong to no reopening. */
  events: NightEvent[];
  /** The task that the user has done. */
  done?: TaskRecord;
}

/** Dots or quotes alone are what an offered command has where the user's words belong. */
export function refuseIfUnfilled(request: Request): void {
  if ('text' in request && request.text !== undefined && /^[\s.…"'“”‘’]*$/u.test(request.text))
    throw new Refusal(
      `The text is still "${PLACEHOLDER}", so nothing was sent.`,
      'Put your own words between the quotes.',
    );
}

/** What a request does, or a refusal that says why it cannot be met. `threads` await an answer on the PR, where that was read. */
export function effectOf(record: NightRecord, request: Exclude<Request, { is: 'add' }>, threads?: Thread[]): Effect {
  refuseIfUnfilled(request);
  switch (request.is) {
    case 'answer':
      return reopen(answer(record, request.about.toUpperCase(), request.text));
    case 'overrule':
      return overrule(record, request.about.toUpperCase(), request.text);
    case 'fix':
      return reopen(fix(findTask(record, request.task), request, threads));
    case 'retry':
      return retryAll(record, request.tasks);
    case 'accept':
      return accept(record, request.about.toUpperCase());
    case 'done':
      return done(findTask(record, request.task));
  }
}

/** Whether there is more to do than to write it down: work to take up, or an issue to release. */
export const needsNight = ({ tasks }: NightRecord, { reopenings, done }: Effect): boolean =>
  reopenings.length > 0 ||
  (done !== undefined && (isTracked(done) || tasks.some(({ dependsOn }) => dependsOn.includes(done.number))));

function reopen(...reopenings: Reopening[]): Effect {
  for (const { task } of reopenings) {
    refuseIfSettled(task);
    if (task.holdsUndone)
      throw new Refusal(
        `The branch of ${nameOf(task)} holds the work of ${task.holdsUndone}, which was undone.`,
        `Undo it too, and write the task anew: nightshift undo ${task.slug}`,
      );
  }
  return { reopenings, events: [] };
}

const nameOf = ({ number, slug }: TaskRecord): string => `task ${number} (${slug})`;

function refuseIfSettled({ number, settled, doneByUser }: TaskRecord): void {
  if (!settled) return;
  const state = doneByUser ? 'was done by you' : settled === 'merged' ? 'has merged' : 'was closed or undone';
  throw new Refusal(`Task ${number} ${state}, so nothing can follow on it.`, 'Write a new task for the change.');
}

function answer(record: NightRecord, id: string, text: string): Reopening {
  const blocker = entry(record.blockers, id, 'blocker');
  const task = blockedTask(record, blocker);
  const answered: NightEvent = { type: 'answered', id, text };
  const acceptance = isPlainYes(text) && acceptanceOf(record, id);
  if (acceptance)
    return { task, followUps: [{ why: `your answer, which accepts ${id}` }], events: [answered, ...acceptance] };
  const instruction = `This task was blocked: ${blocker.symptom}\nIt needed: ${blocker.needs}\nThe user answers: ${text}`;
  return instruct(task, { why: `your answer to ${id}` }, instruction, answered);
}

function accept(record: NightRecord, id: string): Effect {
  const all = [...record.needsYou, ...record.blockers, ...record.decisions];
  const { task: number } = entry(all, id, 'entry');
  const isListed = record.needsYou.some((need) => need.id === id);
  const isWaiting = number !== undefined && taskOf(record, number).blockedBy === 'parent';
  const blocker = isListed && isWaiting ? undefined : record.blockers.find((each) => each.id === id);
  const task = blocker && blockedTask(record, blocker);
  // An entry that asks for no yes is only dismissed.
  const events = acceptanceOf(record, id) ?? (isListed && !blocker ? [{ type: 'accepted', id } as const] : undefined);
  if (!events)
    throw new Refusal(
      `${id} shows nothing that a yes would settle.`,
      blocker ? `Say what it needs: nightshift answer ${id} "${PLACEHOLDER}"` : 'See: nightshift status',
    );
  if (task) return reopen({ task, followUps: [{ why: `your yes to ${id}` }], events });
  if (number !== undefined && record.needsYou.some((need) => need.id === id && need.topic === REFUSED_WORK_TOPIC)) {
    const published = taskOf(record, number);
    const followUps = published.holdsUndone ? [] : acceptedFollowUps(published);
    if (followUps.length > 0) return reopen({ task: published, followUps, events });
  }
  return { reopenings: [], events: [...events, { type: 'note', task: number, text: `You accepted ${id}` }] };
}

function done(task: TaskRecord): Effect {
  const { number, slug, status } = task;
  refuseIfSettled(task);
  if (status === 'todo' || status === 'running')
    throw new Refusal(`Task ${number} has not ended yet.`, `End it first: nightshift skip ${slug}`);
  if (status === 'done')
    throw new Refusal(`The night has done task ${number}.`, `To drop its work: nightshift undo ${slug}`);
  return { reopenings: [], events: doneByUserEvents(number, 'You said so.'), done: task };
}

function blockedTask(record: NightRecord, { id, task: number, lifted }: Blocker): TaskRecord {
  const task = taskOf(record, number);
  if (lifted || task.status !== 'blocked')
    throw new Refusal(`${id} no longer blocks task ${number}.`, 'See: nightshift status');
  refuseIfWaiting(record, task);
  return task;
}

function overrule(record: NightRecord, id: string, text: string): Effect {
  const { task: number, question, chose } = entry(record.decisions, id, 'decision');
  if (number === undefined)
    throw new Refusal(
      `${id} is about the whole night, so there is no work to redo.`,
      'See its "To reverse" in the log.',
    );
  if (question === BOUNDARY_QUESTION) return overruleBoundary(record, taskOf(record, number), id, text);
  const instruction = `The user overrules the decision "${question}", for which "${chose}" was chosen. Redo the work that rests on it as they say: ${text}`;
  const followUp = { why: `overruling ${id}`, order: {} };
  return reopen(instruct(taskOf(record, number), followUp, instruction, { type: 'answered', id, text }));
}

/** No word to an agent opens the boundary, so this is the yes to the task's blocker, or else the answer to it. */
function overruleBoundary(record: NightRecord, task: TaskRecord, id: string, text: string): Effect {
  const blocker = record.blockers.findLast((each) => each.task === task.number && !each.lifted);
  if (!blocker) throw new Refusal(`The boundary no longer blocks ${nameOf(task)}.`, 'See: nightshift status');
  const givesLeave = text.toLowerCase() === OVERNIGHT.toLowerCase() || isPlainYes(text);
  if (givesLeave && !blocker.acceptable?.leave)
    throw new Refusal(
      `It is not known what ${nameOf(task)} needs leave for.`,
      `Name that in its text with \`May change:\`, and run: nightshift retry ${task.slug}`,
    );
  const { reopenings } = givesLeave ? accept(record, blocker.id) : reopen(answer(record, blocker.id, text));
  return { reopenings, events: [{ type: 'answered', id, text }] };
}

function fix(task: TaskRecord, { text, at }: { text?: string; at?: string }, threads: Thread[] | undefined): Reopening {
  const { status, pr, slug } = task;
  if (status !== 'done')
    throw new Refusal(`Only finished work takes comments, and ${nameOf(task)} is ${status}.`, 'See: nightshift status');
  if (text) {
    const word = `The user has read the finished work, and asks for this${at ? ` at ${at}` : ''}: ${text}`;
    return instruct(task, { why: 'your comment', order: {} }, word);
  }
  if (threads?.length === 0)
    throw new Refusal(
      pr ? `No comment on ${pr} awaits an answer.` : `There is no PR with comments for ${nameOf(task)}.`,
      `Say what should change: nightshift fix ${slug} "${PLACEHOLDER}"`,
    );
  return { task, followUps: [commentsFollowUp(threads ?? [])], events: [] };
}

function retryAll(record: NightRecord, names: (string | number)[]): Effect {
  const tasks = names.map((name) => findTask(record, name));
  return reopen(...tasks.map((task) => retry(record, task, tasks)));
}

function retry(record: NightRecord, task: TaskRecord, along: TaskRecord[]): Reopening {
  const { number, status } = task;
  const followUp = { why: 'your retry' };
  if (status === 'todo' || status === 'running')
    throw new Refusal(`Task ${number} has not ended yet.`, 'See: nightshift status');
  if (status === 'done') {
    const troubled = record.needsYou.some(({ id, task }) => task === number && id.startsWith('N'));
    const again = task.followUps?.map((earlier) => ({ ...earlier, failed: undefined }));
    if (troubled || again) return { task, followUps: again ?? [followUp], events: [] };
    if (task.reviewsPending) return { task, followUps: [{ why: 'its pending reviews' }], events: [] };
    throw new Refusal(`Task ${number} is done.`, `To change it: nightshift fix ${task.slug} "${PLACEHOLDER}"`);
  }
  refuseIfWaiting(record, task, along);
  if (status !== 'blocked') return { task, followUps: [followUp], events: [] };
  return instruct(task, followUp, 'This task was blocked. The user has seen to the cause, and wants it tried again.');
}

function instruct(task: TaskRecord, followUp: FollowUp, word: string, ...events: NightEvent[]): Reopening {
  const earlier = task.instruction ?? '';
  const instruction = earlier.includes(word) ? earlier : `${earlier}\n\n${word}`.trim().slice(-3 * MAX_REQUEST_LENGTH);
  return {
    task,
    followUps: [followUp],
    events: [
      ...events,
      { type: 'task', task: task.number, set: { instruction, acceptedHead: null, keptChange: null } },
    ],
  };
}

/** `along` are taken up by the same request. A task with a blocker of its own takes its answer, and then waits. */
function refuseIfWaiting(record: NightRecord, task: TaskRecord, along: TaskRecord[] = []): void {
  const { number, slug, status, blockedBy, branch } = task;
  const cause = firstEndedBelow(record, task);
  if (!cause || along.includes(cause) || (status === 'blocked' && blockedBy !== 'parent')) return;
  if (cause.settled)
    throw new Refusal(
      `Task ${number} builds on task ${cause.number}, which was closed or undone.`,
      branch ? `Undo it too, and write the task anew: nightshift undo ${slug}` : 'Write a new task for the change.',
    );
  if (blockedBy === 'parent')
    throw new Refusal(
      `Task ${number} only waits for task ${cause.number}, which is ${cause.status}.`,
      `Answer or retry that one, and this one follows: nightshift retry ${cause.slug}`,
    );
  throw new Refusal(
    `Task ${number} builds on task ${cause.number}, which is ${cause.status}.`,
    `Answer or retry that one first: nightshift retry ${cause.slug}`,
  );
}

/** The first task of a chain that ended short or was turned down, and holds this one up. */
function firstEndedBelow(record: NightRecord, { dependsOn }: TaskRecord): TaskRecord | undefined {
  const parent = dependsOn
    .map((number) => taskOf(record, number))
    .find(({ status, settled }) =>
      settled ? settled === 'closed' : ['blocked', 'skipped', 'stopped'].includes(status),
    );
  return parent && (firstEndedBelow(record, parent) ?? parent);
}

function entry<T extends { id: string }>(entries: T[], id: string, kind: string): T {
  const found = entries.find((other) => other.id === id);
  if (found) return found;
  const known = [...new Set(entries.map((other) => other.id))].slice(0, 30);
  throw new Refusal(
    `There is no ${kind} ${id}.`,
    known.length > 0 ? `Name one of: ${known.join(', ')}` : 'It has none.',
  );
}
