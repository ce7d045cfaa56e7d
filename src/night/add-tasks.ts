import pLimit from 'p-limit';
import type { NightEvent } from '../domain/events.js';
import { digest, slugFor } from '../domain/names.js';
import type { TaskRecord } from '../domain/record.js';
import { newTask } from '../domain/roster.js';
import { branchOf } from '../domain/task.js';
import { nightBranches } from '../git/trailers.js';
import type { Assignment, Night } from './night.js';

export type NewTask = Assignment &
  Pick<TaskRecord, 'key' | 'source' | 'mayChange'> &
  Partial<Pick<TaskRecord, 'covers' | 'dependsOn'>>;

/** Tasks are numbered by one caller at a time. */
export const numbering = pLimit(1);

export function nextNumber({ opening, store: { record } }: Night): number {
  const last = [...record.tasks, ...record.left].reduce((most, { number = 0 }) => Math.max(most, number), 0);
  return Math.max(opening.tonight.nextNumber, last + 1);
}

/** Makes tasks of a night that is planned already, once for each `id`. `along` gives the events that go with them. */
export function addTasks(
  night: Night,
  id: string,
  drafts: NewTask[],
  along: (tasks: TaskRecord[]) => NightEvent[],
): Promise<void> {
  const { profile, opening, store } = night;
  const { record } = store;
  return numbering(async () => {
    if (store.has(id)) return;
    const branches = await nightBranches(profile, opening.origin.base.commit);
    const taken = new Set([...branches.map(({ branch }) => branch), ...record.tasks.map(({ slug }) => branchOf(slug))]);
    const first = nextNumber(night);
    const tasks = drafts.map((draft, at) => {
      const slug = slugFor(draft, (name) => taken.has(branchOf(name)));
      taken.add(branchOf(slug));
      const textHash = digest(`${draft.title} ${draft.body}`);
      return newTask({ ...draft, number: first + at, slug, textHash, order: record.tasks.length + at });
    });
    await night.assign(Object.fromEntries(drafts.map((draft, at) => [first + at, draft])));
    await store.add(id, { type: 'added', tasks }, ...along(tasks));
  });
}
