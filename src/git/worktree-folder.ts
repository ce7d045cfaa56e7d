import { existsSync, statSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { isSameFolder } from '../home/checkouts.js';
import { ifExists, ifPresent, namesIn } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { entriesOf } from './leftovers.js';
import type { Folder } from './settings.js';

/** A task's worktree and its branch. */
export interface Worktree {
  repo: Profile;
  dir: string;
  branch: string;
  /** Paths that setup or `copy` put there: no commit takes them in and no reset removes them. */
  foreign: string[];
}

type Place = Pick<Worktree, 'repo' | 'dir'>;

export async function folderOf({ repo, dir }: Place): Promise<Folder> {
  const gitDir = await entryOf({ repo, dir });
  if (!gitDir) throw new Refusal(`${dir} is not a worktree of ${repo.repo}.`, 'Move it away.');
  return { repo, dir, gitDir, index: join(gitDir, 'index') };
}

/**
 * This repository's entry for a worktree. One that lost its `.git` file, or was copied along with the repository, is
 * linked again. Any other folder has none, so nothing is ever done to another repository's worktree.
 */
export async function entryOf({ repo, dir }: Place): Promise<string | undefined> {
  const file = join(dir, '.git');
  if ((await ifPresent(file))?.isDirectory()) throw new Refusal(`${dir} is a repository of its own.`, 'Move it away.');
  const linked = await readLink(file);
  if (linked && (await ifPresent(linked)) && (await isSameFolder(join(linked, '..', '..'), repo.gitDir))) return linked;
  if ((await namesIn(dir)).length === 0) return undefined;
  const [entry] = linked ? await copiedEntry(repo, dir, linked) : await entriesOf(repo.gitDir, dir);
  if (!entry) return undefined;
  await writeFile(join(entry, 'gitdir'), `${file}\n`);
  await writeFile(file, `gitdir: ${entry}\n`);
  return entry;
}

/** After `cp -r` of both, the folder still names the original's entry, and our entry the original's folder. */
async function copiedEntry({ gitDir }: Profile, dir: string, linked: string): Promise<string[]> {
  const entry = join(gitDir, 'worktrees', basename(linked));
  const [ours, theirs] = await Promise.all([entry, linked].map((each) => readLink(join(each, 'gitdir'))));
  return ours && ours === theirs && !(await isSameFolder(dirname(ours), dir)) ? [entry] : [];
}

/** A copy of a repository still lists the original's worktrees, whose `.git` files name the original. */
export async function isAnothers({ gitDir }: { gitDir: string }, dir: string): Promise<boolean> {
  const file = join(dir, '.git');
  const entry = existsSync(file) && statSync(file).isFile() ? await readLink(file) : undefined;
  return entry !== undefined && existsSync(entry) && !(await isSameFolder(join(entry, '..', '..'), gitDir));
}

/** The path in a worktree's `.git` file, or in its entry's `gitdir`. */
async function readLink(file: string): Promise<string | undefined> {
  const link = (await ifExists(readFile(file, 'utf8')))?.trim();
  return link ? resolve(dirname(file), link.replace(/^gitdir: /, '')) : undefined;
}
