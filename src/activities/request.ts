import type { NightEvent } from '../domain/events.js';
import { digest, normalise, slugFor } from '../domain/names.js';
import { Refusal } from '../domain/refusal.js';
import { followUpsOf, requestSchema } from '../domain/request.js';
import { cardOf, newTask } from '../domain/roster.js';
import type { Amendment } from '../domain/shift.js';
import { branchOf } from '../domain/task.js';
import { nightBranches } from '../git/trailers.js';
import { lookAgain } from './look.js';
import type { Night } from './nights.js';

const LONGEST_TITLE = 200;

/** Writes the user's request into the record, under `id`, and says what it changes for the scheduler. */
export async function takeRequest(night: Night, id: string, given: unknown): Promise<Amendment> {
  const { store, redactor } = night;
  const request = requestSchema.safeParse(redactor.deep(given)).data;
  if (request?.is === 'add') return add(night, id, request.text);
  // Whatever the user supplied may have reached the default branch or the task's text. GitHub may be away, though.
  const amendment: Amendment = await lookAgain(night, `${id}:look`).catch(() => ({}));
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
  const { profile, opening, store } = night;
  const { record } = store;
  const [first = '', ...rest] = text.split(/\r?\n/);
  const title = [...first.replace(/[\s\p{Cc}]+/gu, ' ').trim()].slice(0, LONGEST_TITLE).join('');
  const key = `added:${normalise(title)}-${digest(id).slice(0, 6)}`;
  if (!record.tasks.some((task) => task.key === key)) {
    const branches = await nightBranches(profile, opening.origin.base.commit);
    const taken = new Set([...branches.map(({ branch }) => branch), ...record.tasks.map(({ slug }) => branchOf(slug))]);
    const number =
      Math.max(opening.tonight.nextNumber - 1, ...[...record.tasks, ...record.left].map((t) => t.number)) + 1;
    const slug = slugFor({ title, key }, (name) => taken.has(branchOf(name)));
    const body = (first.length > LONGEST_TITLE ? text : rest.join('\n')).trim();
    await night.assign({ [number]: { title, body, foundations: [] } });
    const task = newTask({
      number,
      key,
      slug,
      title,
      source: 'nightshift add',
      textHash: digest(text),
      order: record.tasks.length,
    });
    await store.add(id, { type: 'added', tasks: [task] }, { type: 'note', task: number, text: 'Added by you' });
  }
  return { added: record.tasks.filter((task) => task.key === key).map((task) => cardOf(record, task, true)) };
}
