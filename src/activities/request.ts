import type { NightEvent } from '../domain/events.js';
import { digest, normalise } from '../domain/names.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import { followUpsOf, requestSchema } from '../domain/request.js';
import { cardOf } from '../domain/roster.js';
import type { Amendment } from '../domain/shift.js';
import { enlist } from './enlist.js';
import { lookAgain } from './look.js';
import type { Night } from './night.js';

const LONGEST_TITLE = 200;

/** Writes the user's request into the record, under `id`, and says what it changes for the scheduler. */
export async function takeRequest(night: Night, id: string, given: unknown): Promise<Amendment> {
  const { store, redactor } = night;
  const request = requestSchema.safeParse(redactor.deep(given)).data;
  if (request?.is === 'add') return add(night, id, request.text);
  // Whatever the user supplied may have reached the default branch or the task's text. GitHub may be away, though.
  const amendment = await lookAgain(night, `${id}:look`).catch(async (error): Promise<Amendment> => {
    const text = `The repository and the backlog could not be read again: ${messageOf(error)}`;
    await store.add(`${id}:unread`, { type: 'note', text });
    return {};
  });
  try {
    if (!request) throw new Refusal('It is no request that this version knows.');
    const followUps = followUpsOf(store.record, request);
    await store.add(
      id,
      ...followUps.flatMap(({ task, errands, events }): NightEvent[] => {
        const note: NightEvent = { type: 'note', task: task.number, text: `Queued for ${errands[0]?.why}` };
        if (task.status !== 'done') return [...events, note];
        const kept: NightEvent = { type: 'task', task: task.number, set: { errands } };
        return [...events, { type: 'reopened', task: task.number }, kept, note];
      }),
    );
    const errands = followUps.flatMap(({ task: { number }, errands }) => errands.map((errand) => ({ number, errand })));
    return { ...amendment, errands };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await store.add(id, { type: 'needsYou', text: `Your request was not carried out. ${error.message}` });
    return amendment;
  }
}

async function add(night: Night, id: string, text: string): Promise<Amendment> {
  const { record } = night.store;
  const [first = '', ...rest] = text.split(/\r?\n/);
  const title = [...first.replace(/[\s\p{Cc}]+/gu, ' ').trim()].slice(0, LONGEST_TITLE).join('');
  const body = (first.length > LONGEST_TITLE ? text : rest.join('\n')).trim();
  const key = `added:${normalise(title)}-${digest(id).slice(0, 6)}`;
  await enlist(night, id, [{ key, title, body, source: 'nightshift add', foundations: [] }], ([task]) => [
    { type: 'note', task: task?.number, text: 'Added by you' },
  ]);
  return { added: record.tasks.filter((task) => task.key === key).map((task) => cardOf(record, task, true)) };
}
