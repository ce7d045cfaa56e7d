import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { Project } from '../domain/evidence.js';
import { untrackedPaths } from '../git/checkout.js';
import { changesBetween } from '../git/diff.js';
import { editedSince, undoEdits } from '../git/edits.js';
import { fillWorktreeSubmodules } from '../git/submodule-edits.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { isWithin } from '../jobs/launch.js';
import { copiedPaths, copyInto } from './copy.js';
import { eraseOutputs } from './erase.js';
import { dateSources, loadBareGround, loadGround, outdatedBuilds } from './ground.js';
import { isManifest, setupTimeout } from './install.js';
import { lendCaches } from './lend-caches.js';
import { usefulOutput } from './output.js';
import { sortUntracked } from './outputs.js';
import { planRerun, type Rerun, rerunSetup } from './rerun.js';
import { plantSeed } from './seed.js';
import { howItEnded, runShell, type ShellCommand, succeeded } from './shell.js';
import { once, remembered, shared } from './steps.js';

export interface FurnishRequest {
  id: string;
  project: Project;
  /** A fresh worktree of `commit`. */
  dir: string;
  commit: string;
  slot?: number;
}

/**
 * Gives a worktree its submodules, `copy` files and dependencies, and what setup and `prepare` build of its commit.
 * Call it after the baseline, whose work it reuses.
 */
export function furnishWorktree(profile: Profile, request: FurnishRequest): Promise<{ failure?: string }> {
  const { id, project, dir, commit } = request;
  return shared(profile, id, async () => {
    const whole = await loadGround(profile);
    const changes = whole && whole.commit !== commit ? await changesBetween(profile, whole.commit, commit) : [];
    const ground = changes.length > 0 ? await loadBareGround(profile) : whole;
    const furnishing = once(profile, `${id}.furnished`, async () => {
      await fillWorktreeSubmodules(profile, dir, commit);
      const bare = new Set(ground?.roots);
      await eraseOutputs(
        profile,
        dir,
        (whole?.roots ?? []).filter((root) => !bare.has(root)),
      );
      // What the commit tracks wins over what the base generated.
      const free = (root: string) => !changes.some(({ after }) => after && isWithin(after.path, root));
      for (const seed of ground?.seeds ?? [])
        await plantSeed(profile, { ...seed, roots: seed.roots.filter(free) }, dir);
      if (ground && changes.length > 0) await eraseOutputs(profile, dir, await outdatedBuilds(ground, dir, changes));
      if (ground?.built) await dateSources(profile, dir, changes);
      await copyInto(profile, dir);
    });
    await Promise.all([furnishing, lendCaches(profile)]);
    const rerun = await planRerun(profile, project, { ground, commit, changes });
    const prepare = changes.length > 0 ? project.prepare : [];
    if (!rerun && prepare.length === 0) return {};
    const failure = await withoutTrace(profile, request, () => buildInPlace(profile, request, rerun, prepare));
    return failure ? { failure } : {};
  });
}

/** The files and folders that furnishing puts into a worktree. No commit may hold them, ignored or not. */
export async function furnishedPaths(profile: Profile): Promise<string[]> {
  const lists = await Promise.all([loadGround(profile), copiedPaths(profile), installedInPlace(profile)]);
  return [...new Set([...(lists[0]?.roots ?? []), ...lists[1], ...lists[2]])];
}

/** Gives the failure of an install. A build that fails is the task's to repair, and the gate will tell it so. */
async function buildInPlace(
  profile: Profile,
  { id, dir, slot }: FurnishRequest,
  rerun: Rerun | undefined,
  prepare: string[],
): Promise<string | undefined> {
  let failure: string | undefined;
  const run = async (name: string, command: ShellCommand) => {
    const job = { id: `${id}.${name}`, cwd: dir, slot, timeoutMs: setupTimeout(profile) };
    // The kind decides the caches, and nothing that runs in a worktree may write to the gate's.
    const result = await runShell(profile, { ...job, kind: 'agent', ...command });
    const broke = name.startsWith('install') && !succeeded(result);
    failure = broke ? `\`${command.command}\` ${howItEnded(result)}:\n${await usefulOutput(result.stdout)}` : undefined;
    return succeeded(result);
  };
  if (rerun && !(await rerunSetup(profile, rerun, { id, dir, run }))) return failure;
  for (const [at, command] of prepare.entries()) if (!(await run(`prepare${at + 1}`, { command }))) break;
  return undefined;
}

/** Keeps what `action` writes out of the task's commits. What the worktree held before is the task's own. */
async function withoutTrace<T>(
  profile: Profile,
  { id, dir, commit }: FurnishRequest,
  action: () => Promise<T>,
): Promise<T> {
  const paths = z.array(z.string());
  const edited = async () => editedSince(profile, dir, commit, await furnishedPaths(profile));
  const held = new Set(await remembered(profile, `${id}.held`, paths, () => untrackedPaths(profile, dir)));
  const own = new Set(await remembered(profile, `${id}.edited`, paths, edited));
  const result = await action();
  const made = async () => (await untrackedPaths(profile, dir)).filter((path) => !held.has(path));
  const { dependencies } = await sortUntracked(dir, await made());
  await noteInstalled(profile, [...dependencies, ...(await made()).filter(isManifest)]);
  // A generated file that git does not ignore may be one that another task means to commit.
  await undoEdits(
    profile,
    dir,
    commit,
    (await edited()).filter((path) => !own.has(path)),
  );
  await noteInstalled(profile, await made());
  return result;
}

const noting = pLimit(1);

const noteInstalled = (profile: Profile, paths: string[]): Promise<void> =>
  noting(async () => writeNote(installedFile(profile), [...new Set([...(await installedInPlace(profile)), ...paths])]));

const installedFile = (profile: Profile): string => join(nightDir(profile), 'gate', 'installed.json');

const installedInPlace = async (profile: Profile): Promise<string[]> =>
  (await readNote(installedFile(profile), z.array(z.string()))) ?? [];
