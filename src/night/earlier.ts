import type { Base, TaskRecord } from '../domain/record.js';
import { basesOf } from '../domain/record.js';
import { readRecords } from '../record/store.js';
import type { Night } from './night.js';

interface Earlier {
  bases: Base[];
  /** The last task on each branch. */
  tasks: Map<string, Pick<TaskRecord, 'key' | 'pushedHead' | 'movedFrom'>>;
}

const known = new WeakMap<Night, Earlier>();

/** What the nights before this one know of the base and of their branches. It is read once. */
export async function earlierNights(night: Night): Promise<Earlier> {
  const earlier = known.get(night) ?? (await read(night));
  known.set(night, earlier);
  return earlier;
}

async function read({ profile, opening, store }: Night): Promise<Earlier> {
  const records = (await readRecords(profile)).filter(({ id }) => id !== store.record.id);
  const tasks = records
    .flatMap((record) => record.tasks)
    .flatMap(({ branch, key, pushedHead, movedFrom }) =>
      branch ? [[branch, { key, pushedHead, movedFrom }] as const] : [],
    );
  return { bases: basesOf(records, opening.origin.base.branch), tasks: new Map(tasks) };
}
