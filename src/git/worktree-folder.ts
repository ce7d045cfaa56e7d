import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { isSameFolder } from '../home/checkouts.js';
import { ifExists } from '../home/if-exists.js';
import { ifPresent } from '../home/inside.js';
import type { Profile } from '../home/profile.js';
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

/** Git's entry for a worktree, as its `.git` file names it. */
export async function entryOf(dir: string): Promise<string | undefined> {
  const file = join(dir, '.git');
  if ((await ifPresent(file))?.isDirectory()) throw new Refusal(`${dir} is a repository of its own.`, 'Move it away.');
  const link = (await ifExists(readFile(file, 'utf8')))?.trim();
  return link ? resolve(dir, link.replace(/^gitdir: /, '')) : undefined;
}

/** False where the repository has moved since, or is a copy of the one that the entry is in. */
export const isEntryOf = async ({ gitDir }: Profile, entry: string): Promise<boolean> =>
  (await ifPresent(entry)) !== undefined && isSameFolder(join(entry, '..', '..'), gitDir);

export async function indexOf({ dir }: Place): Promise<string | undefined> {
  const entry = await entryOf(dir);
  return entry && join(entry, 'index');
}

export async function folderOf({ repo, dir }: Place): Promise<Folder> {
  const gitDir = await entryOf(dir);
  if (!gitDir) throw new Refusal(`${dir} is no longer a worktree.`, `Run: git worktree repair`);
  return { repo, dir, gitDir, index: join(gitDir, 'index') };
}
