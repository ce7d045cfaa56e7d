import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { Project } from '../domain/evidence.js';
import { untrackedPaths } from '../git/checkout.js';
import { changesBetween } from '../git/diff.js';
import { editedSince, undoEdits } from '../git/edits.js';
import { fillWorktreeSubmodules } from '../git/submodule-edits.js';
import { mirror, mirrorAgain } from '../home/mirror.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { hostsOf, isWithin } from '../jobs/launch.js';
import { agentCaches, agentCachesMark, baseBuildCaches, setupCaches } from '../jobs/policy/caches.js';
import { gradleHomeOf } from '../jobs/policy/gradle-home.js';
import { copiedPaths, copyInto } from './copy.js';
import { eraseOutputs } from './erase.js';
import { isManifest, setupTimeout } from './install.js';
import { dateSources, loadBareInstallSnapshot, loadInstallSnapshot, outdatedBuilds } from './install-snapshot.js';
import { once, remembered, shared } from './once.js';
import { usefulOutput } from './output.js';
import { sortUntracked } from './outputs.js';
import { planRerun, type Rerun, rerunSetup } from './rerun.js';
import { howItEnded, runShell, type ShellCommand, succeeded } from './shell.js';
import { plantInstall } from './used-installs.js';

export interface PrepareRequest {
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
export function prepareWorktree(profile: Profile, request: PrepareRequest): Promise<{ failure?: string }> {
  const { id, project, dir, commit } = request;
  return shared(profile, id, async () => {
    const whole = await loadInstallSnapshot(profile);
    const changes = whole && whole.commit !== commit ? await changesBetween(profile, whole.commit, commit) : [];
    const installed = changes.length > 0 ? await loadBareInstallSnapshot(profile) : whole;
    const preparing = once(profile, `${id}.furnished`, async () => {
      await fillWorktreeSubmodules(profile, dir, commit);
      const bare = new Set(installed?.roots);
      await eraseOutputs(
        profile,
        dir,
        (whole?.roots ?? []).filter((root) => !bare.has(root)),
      );
      // What the commit tracks wins over what the base generated.
      const free = (root: string) => !changes.some(({ after }) => after && isWithin(after.path, root));
      const seeds = (installed?.seeds ?? []).map((seed) => ({ ...seed, roots: seed.roots.filter(free) }));
      await plantInstall(profile, seeds, dir);
      if (installed && changes.length > 0)
        await eraseOutputs(profile, dir, await outdatedBuilds(installed, dir, changes));
      if (installed?.built) await dateSources(profile, dir, changes);
      await copyInto(profile, dir);
    });
    await Promise.all([preparing, lendCaches(profile)]);
    const rerun = await planRerun(profile, project, { installed, commit, changes });
    const prepare = changes.length > 0 ? project.prepare : [];
    if (!rerun && prepare.length === 0) return {};
    const failure = await withoutTrace(profile, request, () => buildInPlace(profile, request, rerun, prepare));
    return failure ? { failure } : {};
  });
}

/** The files and folders that preparing puts into a worktree. No commit may hold them, ignored or not. */
export async function preparedPaths(profile: Profile): Promise<string[]> {
  const lists = await Promise.all([loadInstallSnapshot(profile), copiedPaths(profile), installedInPlace(profile)]);
  return [...new Set([...(lists[0]?.roots ?? []), ...lists[1], ...lists[2]])];
}

/** Gives the failure of an install. A build that fails is the task's to repair, and the gate will tell it so. */
export async function buildInPlace(
  profile: Profile,
  { id, dir, slot }: PrepareRequest,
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
  { id, dir, commit }: PrepareRequest,
  action: () => Promise<T>,
): Promise<T> {
  const paths = z.array(z.string());
  const edited = async () => editedSince(profile, dir, commit, await preparedPaths(profile));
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

/** Once a night, agents get a copy of the base's caches, so that they need neither its credentials nor a cold build. */
export const lendCaches = (profile: Profile): Promise<void> =>
  shared(profile, 'agent-caches', async () => {
    if (existsSync(agentCachesMark(profile)) || (await hostsOf(profile)).length > 0) return;
    await mkdir(setupCaches(profile), { recursive: true, mode: 0o700 });
    await mirrorAgain(setupCaches(profile), agentCaches(profile));
    const gradleHomes = Array.from({ length: profile.settings.parallel + 1 }, (_, slot) => gradleHomeOf(slot));
    for (const [name, copies] of Object.entries({ 'go-build': ['go-build'], maven: ['maven'], gradle: gradleHomes })) {
      const original = join(baseBuildCaches(profile), name);
      if (existsSync(original)) for (const copy of copies) await mirror(original, join(agentCaches(profile), copy));
    }
    await writeNote(agentCachesMark(profile), true);
  });
