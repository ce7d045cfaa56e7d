import { z } from 'zod';
import type { NightRecord } from '../domain/record.js';

// Brings what format version 1 stored into today's form, before it is parsed.

const version1Schema = z.looseObject({ status: z.string(), folded: z.record(z.string(), z.number()) });

/** Parses a stored record, or a file that holds one, some of its tasks or its events. */
export const parseStored = (json: string): unknown =>
  // A reviver makes parsing several times slower.
  /"(folded|errands)"/.test(json) ? JSON.parse(json, (_, value) => migrate(value)) : JSON.parse(json);

/** Version 1 knew one forge, and an opening had it under that name. */
export function withForge(opening: unknown): unknown {
  const { github, ...rest } = z.looseObject({ github: z.looseObject({}).optional() }).parse(opening);
  return github ? { ...rest, forge: { ...github, kind: 'github' } } : opening;
}

/** Version 1 said only in an entry's words that a task holds undone work. */
export function markUndoneParents({ needsYou, tasks }: NightRecord): void {
  for (const { task: number, text } of needsYou) {
    const slug = /^Its branch holds the work of task \d+ \(([^)]+)\), which was undone\./.exec(text)?.[1];
    const task = slug && tasks.find((each) => each.number === number);
    if (task) task.holdsUndone ??= slug;
  }
}

function migrate(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if ('type' in value && value.type === 'errands') return { ...value, type: 'followUps' };
  if ('errands' in value) {
    const { errands, ...task } = value;
    return { ...task, followUps: errands };
  }
  const { data } = 'folded' in value ? version1Schema.safeParse(value) : {};
  if (!data) return value;
  const { folded, ...record } = data;
  const { B = 0, D = 0, N = 0, ...lastBatch } = folded;
  // Pauses and resumptions for the disk took turns.
  const diskFull = (folded.disk ?? 0) % 2 === 1;
  return { ...record, lastId: { B, D, N }, lastBatch, diskFull, pausedByUser: record.status === 'paused' && !diskFull };
}
