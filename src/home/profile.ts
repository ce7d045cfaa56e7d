import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { choicesSchema, type Settings, settingsSchema } from '../domain/settings.js';
import { type NightPlace, nightDir, worktreesDir } from './paths.js';

export const storedProfileSchema = z.object({
  home: z.string(),
  repoId: z.string(),
  nightId: z.string(),
  /** The root of the user's checkout. */
  repo: z.string(),
  /** The git folder that all its worktrees share. */
  gitDir: z.string(),
  /** The folder of the tasks' worktrees, by default beside the checkout. */
  worktrees: z.string().optional(),
  /** The whole environment of the shell that started the night. Jobs get an allow-list of it. */
  env: z.record(z.string(), z.string()),
  /** The settings as written, with the flags applied. */
  written: z.unknown(),
  choices: choicesSchema,
});

/** All that is local and private about a night. Payloads carry only its `repoId` and `nightId`. */
export type Profile = z.infer<typeof storedProfileSchema> & { settings: Settings; worktrees: string };

export function makeProfile(input: z.input<typeof storedProfileSchema>): Profile {
  const stored = storedProfileSchema.parse(input);
  const worktrees = stored.worktrees ?? worktreesDir(stored.repo);
  return { ...stored, worktrees, settings: settingsSchema.parse(stored.written) };
}

export async function saveProfile({ settings: _, ...stored }: Profile): Promise<void> {
  await writeFile(profileFile(stored), JSON.stringify(stored), { mode: 0o600 });
}

export async function loadProfile(place: NightPlace): Promise<Profile> {
  // The state folder may have been moved.
  return { ...makeProfile(JSON.parse(await readFile(profileFile(place), 'utf8'))), home: place.home };
}

export const profileFile = (place: NightPlace): string => join(nightDir(place), 'profile.json');
