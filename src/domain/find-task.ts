import type { NightRecord, TaskRecord } from './record.js';
import { Refusal } from './refusal.js';

/** The task that the user named, by its number or its slug. */
export function findTask({ tasks, planned }: NightRecord, name: string | number): TaskRecord {
  const wanted = String(name).replace(/^nightshift\//, '');
  const task = tasks.find(({ number }) => String(number) === wanted) ?? tasks.find(({ slug }) => slug === wanted);
  if (task) return task;
  const known = tasks.slice(0, 20).map(({ number, slug }) => `${number} (${slug})`);
  const repair =
    known.length > 0
      ? `Name one by its number or slug: ${known.join(', ')}`
      : planned
        ? 'The night has no tasks.'
        : 'The night is still planning; try again shortly.';
  throw new Refusal(`There is no task ${name} in this night.`, repair);
}
