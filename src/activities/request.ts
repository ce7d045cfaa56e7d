import { leaveInText } from '../backlog/leave.js';
import type { NightEvent } from '../domain/events.js';
import { digest, normalise } from '../domain/names.js';
import { messageOf, Refusal, type Refused } from '../domain/refusal.js';
import { effectOf, type Request, requestSchema } from '../domain/request.js';
import { stateOf } from '../domain/roster.js';
import type { Amendment } from '../domain/scheduler.js';
import { addTasks } from '../night/add-tasks.js';
import { markTasksIssue } from '../night/issues.js';
import type { Night } from '../night/night.js';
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

async function carryOut(night: Night, id: string, request: Exclude<Request, { is: 'add' }>): Promise<Taken> {
  const { store } = night;
  // Whatever the user supplied may have reached the default branch or the task's text. GitHub may be away, though.
  const amendment = await refresh(night, `${id}:look`).catch(async (error): Promise<Amendment> => {
    const text = `The repository and the backlog could not be read again: ${messageOf(error)}`;
    await store.add(`${id}:unread`, { type: 'note', text });
    return {};
  });
  try {
    const { reopenings, events, done } = effectOf(store.record, request);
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
    await store.add(id, { type: 'note', text: `Your ${request.is} was refused: ${error.message}` });
    return { amendment, tasks: [], refusal: { text: error.message, repair: error.repair } };
  }
}

/** The task's dependents go on although GitHub is away. */
const releaseIssue = (night: Night, id: string, task: number): Promise<void> =>
  markTasksIssue(night, task, 'done').catch((error) =>
    night.store.add(`${id}:issue`, { type: 'note', task, text: `Its issue is still parked: ${messageOf(error)}` }),
  );

async function add(night: Night, id: string, text: string): Promise<Taken> {
  const { record } = night.store;
  const [first = '', ...rest] = text.split(/\r?\n/);
  const title = [...first.replace(/[\s\p{Cc}]+/gu, ' ').trim()].slice(0, MAX_TITLE_LENGTH).join('');
  const body = (first.length > MAX_TITLE_LENGTH ? text : rest.join('\n')).trim();
  const key = `added:${normalise(title)}-${digest(id).slice(0, 6)}`;
  await addTasks(
    night,
    id,
    [{ key, title, body, mayChange: leaveInText(text), source: 'nightshift add', foundations: [] }],
    ([task]) => [{ type: 'note', task: task?.number, text: 'Added by you' }],
  );
  const added = record.tasks.filter((task) => task.key === key).map((task) => stateOf(record, task, true));
  return { amendment: { added }, tasks: added.map(({ number }) => number) };
}
