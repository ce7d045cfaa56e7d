import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readNote, writeNote } from '../../home/note.js';
import { nightDir } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';

const projectViewSchema = z.object({
  /** The root, as `.`, and the subfolders that hold a project. */
  folders: z.array(z.string()),
  /** The folders of the chosen toolchains, which go before the shell's PATH. */
  path: z.array(z.string()),
  env: z.record(z.string(), z.string()),
  /** The version that jobs get, by language. */
  versions: z.record(z.string(), z.string()),
  /** The shell's own Node, if jobs get another. */
  shellNode: z.string().optional(),
});

/** What jobs need to know of the default branch. No job can write it, and no task's commit changes it. */
export type ProjectView = z.infer<typeof projectViewSchema>;

const noteFile = (profile: Profile): string => join(nightDir(profile), 'project-view.json');

export const saveProjectView = (profile: Profile, view: ProjectView): Promise<void> =>
  writeNote(noteFile(profile), view);

export const savedProjectView = async (profile: Profile): Promise<ProjectView> =>
  (await readNote(noteFile(profile), projectViewSchema)) ?? { folders: ['.'], path: [], env: {}, versions: {} };

/** The files of these names that a checkout has in its projects' folders. */
export const projectFiles = ({ folders }: ProjectView, checkout: string, ...names: string[]): string[] =>
  folders.flatMap((folder) => names.map((name) => join(checkout, folder, name))).filter(existsSync);
