import { createResolver } from '../backlog/after.js';
import { fieldsOfText } from '../backlog/leave.js';
import { splitFields } from '../backlog/shapes/fields.js';
import { commandIn } from '../domain/done-when.js';
import type { NightEvent } from '../domain/events.js';
import type { Thread } from '../domain/follow-up.js';
import { digest, normalise } from '../domain/names.js';
import { locate, subjectOf } from '../domain/open-work.js';
import { findTask, pullNumberOf, type TaskRecord } from '../domain/record.js';
import { messageOf, Refusal, type Refused } from '../domain/refusal.js';
import { effectOf, type Request, requestSchema } from '../domain/request.js';
import { stateOf } from '../domain/roster.js';
import type { Amendment } from '../domain/scheduler.js';
import { listFeedback } from '../forge/feedback.js';
import { addTasks } from '../night/add-tasks.js';
import { markTasksIssue } from '../night/issues.js';
import type { Night } from '../night/night.js';
import { takeOver } from '../night/take-over.js';
import { readRecords } from '../record/store.js';
import { refresh } from './refresh.js';

const MAX_TITLE_LENGTH = 200;

export interface Taken {
  amendment: Amendment;
  /** Those that the request made or reopened. */
  tasks: number[];
  refusal?: Refused;
}

/** Writes the user's request into the record, under `id`, and says what it changes for the scheduler. */
export async function takeRequest(night: Night, id: string, given: Request): Promise<Taken> {
  const request = requestSchema.parse(night.redactor.deep(given));
  const taken = request.is === 'add' ? await add(night, id, request.text) : await carryOut(night, id, request);
  // Whoever asked reads the record next.
  await night.store.flush();
  return taken;
}

type About = Exclude<Request, { is: 'add' }>;

/** Where the request is about an earlier night's task, this night takes that over first. */
async function inOwnTerms(night: Night, id: string, asked: About): Promise<About> {
  const records = await readRecords(night.profile);
  const { record, request } = locate(records, night.store.record, asked);
  const task = subjectOf(record, request);
  if (record === night.store.record || !task) return request;
  effectOf(record, request);
  await takeOver(night, `${id}:take-over`, records, { record, task });
  return request;
}

async function openThreads({ forge, store, profile }: Night, request: About): Promise<Thread[] | undefined> {
  if (request.is !== 'fix' || request.text) return undefined;
  const number = pullNumberOf(findTask(store.record, request.task));
  return forge && number ? listFeedback(forge, number, profile.settings[forge.repo.kind].reviewBots) : [];
}

async function carryOut(night: Night, id: string, asked: About): Promise<Taken> {
  const { store } = night;
  let amendment: Amendment = {};
  try {
    const request = await inOwnTerms(night, id, asked);
    amendment = await lookAgain(night, id);
    const { reopenings, events, done } = effectOf(store.record, request, await openThreads(night, request));
    await store.add(
      id,
      ...events,
      ...reopenings.flatMap(({ task, followUps, events }): NightEvent[] => {
        const note: NightEvent = { type: 'note', task: task.number, text: `Queued for ${followUps[0]?.why}` };
        if (task.status !== 'done') return [...events, note];
        const kept: NightEvent = { type: 'task', task: task.number, set: { followUps } };
        return [...events, { type: 'reopened', task: task.number }, kept, note];
      }),
    );
    if (done) {
      await releaseIssue(night, id, done.number);
      return {
        amendment: { ...amendment, settled: [...(amendment.settled ?? []), done.number] },
        tasks: [done.number],
      };
    }
    const followUps = reopenings.flatMap(({ task: { number }, followUps }) =>
      followUps.map((followUp) => ({ number, followUp })),
    );
    return { amendment: { ...amendment, followUps }, tasks: reopenings.map(({ task }) => task.number) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await store.add(id, { type: 'note', text: `Your ${asked.is} was refused: ${error.message}` });
    return { amendment, tasks: [], refusal: { text: error.message, repair: error.repair } };
  }
}

/** Whatever the user supplied may have reached the default branch or the task's text. The forge may be away, though. */
async function lookAgain(night: Night, id: string): Promise<Amendment> {
  const { store } = night;
  const amendment = await refresh(night, `${id}:look`).catch(async (error): Promise<Amendment> => {
    const text = `The repository and the backlog could not be read again: ${messageOf(error)}`;
    await store.add(`${id}:unread`, { type: 'note', text });
    return {};
  });
  // The scheduler takes in those of the tasks that it does not have.
  const open = store.has(`${id}:take-over`) ? store.record.tasks.filter(({ settled }) => !settled) : [];
  const added = open
    .toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0))
    .map((task) => stateOf(store.record, task, true));
  return { ...amendment, added };
}

/** The task's dependents go on although the forge is away. */
const releaseIssue = (night: Night, id: string, task: number): Promise<void> =>
  markTasksIssue(night, task, 'done').catch((error) =>
    night.store.add(`${id}:issue`, { type: 'note', task, text: `Its issue is still parked: ${messageOf(error)}` }),
  );

async function add(night: Night, id: string, text: string): Promise<Taken> {
  const { record } = night.store;
  const [line = '', ...lines] = text.split(/\r?\n/);
  const [first = '', ...fields] = splitFields(line);
  const rest = [...fields, ...lines];
  const title = [...first.replace(/[\s\p{Cc}]+/gu, ' ').trim()].slice(0, MAX_TITLE_LENGTH).join('');
  const body = (first.length > MAX_TITLE_LENGTH ? text : rest.join('\n')).trim();
  const key = `added:${normalise(title)}-${digest(id).slice(0, 6)}`;
  const { mayChange, after, doneWhen: doneCheck } = fieldsOfText(text);
  const { dependsOn, problem } = parentsNamed(
    record.tasks.filter((task) => task.key !== key),
    after,
  );
  if (problem) {
    const refusal = {
      text: `After: ${problem} of this night, so nothing was added.`,
      repair: 'See: nightshift status',
    };
    await night.store.add(id, { type: 'note', text: `Your add was refused: ${refusal.text}` });
    return { amendment: {}, tasks: [], refusal };
  }
  const command = doneCheck && commandIn(doneCheck);
  await addTasks(
    night,
    id,
    [{ key, title, body, mayChange, dependsOn, doneCheck, command, source: 'nightshift add', foundations: [] }],
    ([task]) => [{ type: 'note', task: task?.number, text: 'Added by you' }],
  );
  const added = record.tasks.filter((task) => task.key === key).map((task) => stateOf(record, task, true));
  return { amendment: { added }, tasks: added.map(({ number }) => number) };
}

/** The tasks that an added one's `After:` names. One that has merged needs no waiting for. */
function parentsNamed(tasks: TaskRecord[], after: string[]): { dependsOn: number[]; problem?: string } {
  const nameable = tasks
    .filter(({ settled }) => settled !== 'closed')
    .map(({ number, title, slug, issue, settled }) => ({ number, title, id: slug, issue, done: settled === 'merged' }));
  const resolve = createResolver(
    nameable,
    tasks.some(({ issue }) => issue !== undefined),
  );
  const dependsOn = new Set<number>();
  for (const named of after.flatMap((value) => resolve(value, { title: '', done: false }))) {
    if ('problem' in named) return { dependsOn: [], problem: named.problem };
    if ('issue' in named) return { dependsOn: [], problem: `issue ${named.issue} is no task` };
    if (!named.target.done && named.target.number) dependsOn.add(named.target.number);
  }
  return { dependsOn: [...dependsOn] };
}
