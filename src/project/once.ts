import { join } from 'node:path';
import { z } from 'zod';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';

const running = new Map<string, Promise<unknown>>();

/** Overlapping attempts of one activity share one run of `action`. */
export function shared<T>(profile: Profile, id: string, action: () => Promise<T>): Promise<T> {
  const key = stepFile(profile, id);
  const run = running.get(key) ?? action().finally(() => running.delete(key));
  running.set(key, run);
  return run as Promise<T>;
}

/** Gives what `action` gave when it first ended under this id, so a repeated call never redoes it under a running job. */
export async function remembered<T>(
  profile: Profile,
  id: string,
  schema: z.ZodType<T>,
  action: () => Promise<T>,
): Promise<T> {
  const known = await readNote(stepFile(profile, id), z.object({ value: schema }));
  if (known) return known.value as T;
  const value = await action();
  await writeNote(stepFile(profile, id), { value });
  return value;
}

export async function once(profile: Profile, id: string, action: () => Promise<unknown>): Promise<void> {
  await remembered(profile, id, z.boolean(), () => action().then(() => true));
}

const stepFile = (profile: Profile, id: string): string => join(nightDir(profile), 'gate', 'steps', `${id}.json`);
