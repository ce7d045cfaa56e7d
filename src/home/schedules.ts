import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { DAYS } from '../domain/days.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import { namesIn } from './files.js';
import { storedProfileSchema } from './profile.js';

const optional = z.number().optional();

const scheduleSchema = z.object({
  id: z.string(),
  at: z.string(),
  days: z.array(z.enum(DAYS)),
  timeZone: z.string(),
  /** As it was at `schedule add`. Each start reads the settings anew, and takes the rest from here. */
  profile: storedProfileSchema,
  overrides: z.object({
    parallel: optional,
    adversarial: z.string().optional(),
    limits: z.object({ cost: optional, tasks: optional }).optional(),
  }),
  /** The id of the Temporal namespace that was given it. A new database has another. */
  namespaceId: z.string(),
});
/** What a scheduled start needs. It holds the shell's environment, so Temporal gets only its id. */
export type SavedSchedule = z.infer<typeof scheduleSchema>;

export async function saveSchedule(home: string, schedule: SavedSchedule): Promise<void> {
  await mkdir(folderOf(home), { recursive: true, mode: 0o700 });
  await writeFile(fileOf(home, schedule.id), JSON.stringify(scheduleSchema.parse(schedule)), { mode: 0o600 });
}

export async function scheduleIds(home: string): Promise<string[]> {
  const names = await namesIn(folderOf(home));
  return names.flatMap((name) => /^([\w-]+)\.json$/.exec(name)?.[1] ?? []).sort();
}

export async function readSchedule(home: string, id: string): Promise<SavedSchedule> {
  if (!(await scheduleIds(home)).includes(id))
    throw new Refusal(`There is no schedule ${id}.`, 'See: nightshift schedule list');
  try {
    return scheduleSchema.parse(JSON.parse(await readFile(fileOf(home, id), 'utf8')));
  } catch (error) {
    // A parser's message would quote the file, which holds secrets.
    const cause = error instanceof SyntaxError || error instanceof z.ZodError ? 'it is damaged' : messageOf(error);
    throw new Refusal(`${fileOf(home, id)} cannot be read: ${cause}`, `Run: nightshift schedule remove ${id}`);
  }
}

export const deleteSchedule = (home: string, id: string): Promise<void> => rm(fileOf(home, id), { force: true });

const folderOf = (home: string): string => join(home, 'schedules');
const fileOf = (home: string, id: string): string => join(folderOf(home), `${id}.json`);
