import { join } from 'node:path';
import { z } from 'zod';
import type { Project } from '../domain/evidence.js';
import { editedSince, undoEdits } from '../git/edits.js';
import { ifPresent } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { remembered, shared } from './once.js';
import { preparedPaths } from './prepare-worktree.js';
import { runShell } from './shell.js';

export interface FormatRequest {
  id: string;
  project: Project;
  dir: string;
  base: string;
  slot?: number;
}

// More would not fit on a command line.
const MAX_FILES = 2000;

/** Formats the files that differ from `base`, and undoes what the formatter did to others. Its failure is the checks' to find. */
export async function formatWorktree(profile: Profile, { id, project, dir, base, slot }: FormatRequest): Promise<void> {
  if (project.format.length === 0) return;
  await shared(profile, id, async () => {
    const furnished = await preparedPaths(profile);
    const edited = () => editedSince(profile, dir, base, furnished);
    const touched = await remembered(profile, `${id}.touched`, z.array(z.string()), edited);
    const kinds = await Promise.all(touched.map((path) => ifPresent(join(dir, path))));
    const args = touched.filter((_, at) => kinds[at]?.isFile()).map((path) => `./${path}`);
    if (args.length === 0) return;
    for (const [at, command] of project.format.entries())
      for (let first = 0; first < args.length; first += MAX_FILES) {
        const name = `format${at + 1}${first > 0 ? `-${first}` : ''}`;
        const job = { id: `${id}.${name}`, cwd: dir, slot, timeoutMs: profile.settings.limits.check };
        // The worktree's formatter is the agent's to edit, so it gets the agent's caches.
        await runShell(profile, { ...job, kind: 'agent', command, args: args.slice(first, first + MAX_FILES) });
      }
    const own = new Set(touched);
    await undoEdits(
      profile,
      dir,
      base,
      (await edited()).filter((path) => !own.has(path)),
    );
  });
}
