import { join } from 'node:path';
import { z } from 'zod';
import type { Project } from '../domain/evidence.js';
import { untrackedPaths } from '../git/checkout.js';
import { changesBetween } from '../git/diff.js';
import { fillSubmodules } from '../git/submodules.js';
import { digest } from '../home/digest.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { copiedPaths, copyInto } from './copy.js';
import { dateSources, loadGround } from './ground.js';
import { changesDependencies, setupTimeout, withoutScripts } from './install.js';
import { lendCaches } from './lend-caches.js';
import { usefulOutput } from './output.js';
import { plantSeed } from './seed.js';
import { howItEnded, runShell, succeeded } from './shell.js';
import { once, shared } from './steps.js';

export interface FurnishRequest {
  id: string;
  project: Project;
  /** A fresh worktree of `commit`. */
  dir: string;
  commit: string;
  slot?: number;
}

/** Gives a worktree its submodules, `copy` files and dependencies. Call it after the baseline, whose install it reuses. */
export function furnishWorktree(profile: Profile, request: FurnishRequest): Promise<{ failure?: string }> {
  const { id, project, dir, commit, slot } = request;
  return shared(profile, id, async () => {
    const ground = await loadGround(profile);
    const changes = ground && ground.commit !== commit ? await changesBetween(profile, ground.commit, commit) : [];
    const furnishing = once(profile, `${id}.furnished`, async () => {
      const indexes = join(nightDir(profile), 'gate', 'indexes', digest(id));
      await fillSubmodules(profile, { gitDir: profile.gitDir, dir, commit, keep: [], indexes });
      // What the commit tracks wins over what the base generated.
      const free = (root: string) => !changes.some(({ after }) => after && isWithin(after.path, root));
      for (const seed of ground?.seeds ?? [])
        await plantSeed(profile, { ...seed, roots: seed.roots.filter(free) }, dir);
      if (ground?.built) await dateSources(profile, dir, changes);
      await copyInto(profile, dir);
    });
    await Promise.all([furnishing, lendCaches(profile)]);
    if (project.setup.length === 0 || (ground && !(await changesDependencies(profile, changes)))) return {};
    const failure = await installInPlace(profile, { id, project, dir, commit, slot });
    const made = await untrackedPaths(profile, dir);
    await writeNote(installedFile(profile), [...new Set([...(await installedInPlace(profile)), ...made])]);
    return failure ? { failure } : {};
  });
}

/** The files and folders that furnishing puts into a worktree. No commit may hold them, ignored or not. */
export async function furnishedPaths(profile: Profile): Promise<string[]> {
  const lists = await Promise.all([loadGround(profile), copiedPaths(profile), installedInPlace(profile)]);
  return [...new Set([...(lists[0]?.roots ?? []), ...lists[1], ...lists[2]])];
}

async function installInPlace(
  profile: Profile,
  { id, project, dir, slot }: FurnishRequest,
): Promise<string | undefined> {
  for (const [at, command] of project.setup.entries()) {
    const job = { id: `${id}.install${at + 1}`, cwd: dir, slot, timeoutMs: setupTimeout(profile) };
    // The kind decides the caches, and nothing that runs in a worktree may write to the gate's.
    const result = await runShell(profile, { ...job, kind: 'agent', ...withoutScripts(command) });
    if (!succeeded(result)) return `\`${command}\` ${howItEnded(result)}:\n${await usefulOutput(result.stdout)}`;
  }
  return undefined;
}

const installedFile = (profile: Profile): string => join(nightDir(profile), 'gate', 'installed.json');

const installedInPlace = async (profile: Profile): Promise<string[]> =>
  (await readNote(installedFile(profile), z.array(z.string()))) ?? [];
