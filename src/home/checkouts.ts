import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { writeFile } from 'atomically';
import { ifExists, namesIn } from './files.js';
import { repoIdOf, worktreesDir } from './paths.js';

/** A checkout, and the git folder that all of its repository's worktrees share. */
export interface Checkout {
  repo: string;
  gitDir: string;
}

/** A bare repository has none, and git does not say where that of a separate git folder is. */
export const mainCheckoutOf = ({ gitDir }: Checkout): string | undefined =>
  basename(gitDir) === '.git' ? dirname(gitDir) : undefined;

/** The same from each of a repository's worktrees. */
export const repositoryId = (checkout: Checkout, owner?: string): string =>
  repoIdOf(mainCheckoutOf(checkout) ?? checkout.gitDir, owner);

export const isPresent = ({ repo, gitDir }: Checkout): boolean =>
  existsSync(join(repo, '.git')) && existsSync(join(gitDir, 'HEAD'));

/** Also where one folder has two paths, as it has with a bind mount. */
export async function isSameFolder(one: string, other: string): Promise<boolean> {
  const [a, b] = await Promise.all([one, other].map((path) => ifExists(stat(path, { bigint: true }))));
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

/** The checkouts that the user works in, this one first. */
export async function userCheckouts(checkout: Checkout): Promise<string[]> {
  const linked = (await linkedWorktrees(checkout)).filter(({ dir, link }) => link === 'ours' && !isTaskWorktree(dir));
  return [...new Set([checkout.repo, mainCheckoutOf(checkout) ?? checkout.repo, ...linked.map(({ dir }) => dir)])];
}

/** Beside the main checkout. Worktrees hold paths to themselves, so after a rename they stay where they are. */
export async function worktreesFolderOf(checkout: Checkout): Promise<string> {
  const kept = (await linkedWorktrees(checkout)).find(({ dir, link }) => isTaskWorktree(dir) && link !== 'foreign');
  return kept ? dirname(kept.dir) : worktreesDir(mainCheckoutOf(checkout) ?? checkout.repo);
}

/** Links the tasks' worktrees to a repository that was moved. `git worktree repair` would also take an original's. */
export async function reattachTaskWorktrees(checkout: Checkout): Promise<void> {
  for (const { dir, entry, link } of await linkedWorktrees(checkout)) {
    if (!isTaskWorktree(dir) || link !== 'broken') continue;
    await writeFile(join(entry, 'gitdir'), `${join(dir, '.git')}\n`);
    await writeFile(join(dir, '.git'), `gitdir: ${entry}\n`);
  }
}

interface LinkedWorktree {
  dir: string;
  /** Its folder in the repository's git folder. */
  entry: string;
  /** Where its `.git` file points. A copy of a repository still lists the original's worktrees, which are `foreign`. */
  link: 'ours' | 'broken' | 'foreign';
}

const isTaskWorktree = (dir: string): boolean => dirname(dir).endsWith('.nightshift');

// Read from git's own files, since `git worktree list` shows neither a broken link nor a foreign one.
async function linkedWorktrees(checkout: Checkout): Promise<LinkedWorktree[]> {
  const folder = join(checkout.gitDir, 'worktrees');
  const found = await Promise.all((await namesIn(folder)).map((name) => findWorktree(checkout, join(folder, name))));
  return found.filter((worktree) => worktree !== undefined);
}

async function findWorktree(checkout: Checkout, entry: string): Promise<LinkedWorktree | undefined> {
  const registered = await readLink(join(entry, 'gitdir'));
  if (!registered) return undefined;
  const was = dirname(registered);
  const main = mainCheckoutOf(checkout) ?? checkout.repo;
  const movedAlong = [join(dirname(main), basename(dirname(was))), worktreesDir(main)];
  for (const dir of [was, ...(isTaskWorktree(was) ? movedAlong.map((folder) => join(folder, basename(was))) : [])]) {
    const target = await readLink(join(dir, '.git'));
    if (!target) continue;
    if (!existsSync(target)) return { dir, entry, link: 'broken' };
    if (!(await isSameFolder(target, entry))) return { dir, entry, link: 'foreign' };
    return { dir, entry, link: dir === was ? 'ours' : 'broken' };
  }
  return undefined;
}

/** The path that one of git's link files holds. A worktree on a disk that we may not read is not ours to look into. */
async function readLink(file: string): Promise<string | undefined> {
  const text = await ifExists(readFile(file, 'utf8')).catch((error) => {
    if (!['EISDIR', 'EACCES', 'EPERM'].includes(error.code)) throw error;
  });
  return text ? resolve(dirname(file), text.replace(/^gitdir: /, '').trim()) : undefined;
}
