import { existsSync } from 'node:fs';
import { readdir, readFile, rm, rmdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { clearPackedRefsLock, clearStaleLock, entriesOf, unregister } from './leftovers.js';
import { withRepoLock } from './lock.js';
import { git, type Repo, resolveCommit, tryGit } from './run.js';

/** A task's worktree and its branch. */
export interface Worktree {
  repo: Repo & { gitDir: string };
  dir: string;
  branch: string;
  /** Paths that setup or `copy` put there, and submodules: no commit takes them in and no reset removes them. */
  foreign: string[];
}

const CHECK_OUT = ['read-tree', '-u', '--reset', '--no-sparse-checkout', '--no-recurse-submodules'];

/** The private ref that keeps a branch's last candidate. */
export const candidateRef = ({ branch }: Worktree): string => `refs/nightshift/candidates/${branch.split('/').at(-1)}`;

/** Makes the worktree unless it is there and whole, and says whether it did. The branch must exist. */
export async function ensureWorktree(worktree: Worktree): Promise<boolean> {
  const { repo, dir, branch } = worktree;
  // Git writes the index last, so a worktree without one is half made.
  if (existsSync((await indexOf(worktree)) ?? '')) return false;
  if (existsSync(dir) && (await readdir(dir)).length > 0 && (await entriesOf(repo.gitDir, dir)).length === 0) {
    const repair = `Move it away. If the checkout has moved, run: git worktree repair ${dir}`;
    throw new Refusal(`${dir} is in the way of the task's worktree.`, repair);
  }
  await deleteWorktree(worktree);
  const [added, parent] = await Promise.all([
    withRepoLock(repo, () => tryGit(repo, ['worktree', 'add', '--no-checkout', dir, branch])),
    resolveCommit(repo, `${candidateRef(worktree)}^`),
  ]);
  if (/already (checked out|used)/.test(added.stderr))
    throw new Refusal(`${branch} is checked out elsewhere.`, 'Switch that checkout to another branch.');
  if (added.exitCode !== 0) throw new Error(`git worktree failed: ${added.stderr}`);
  // A deleted worktree's last candidate may hold work that is not on the branch yet.
  const ahead = parent !== undefined && parent === (await resolveCommit(repo, branch));
  await inIndex(worktree, [...CHECK_OUT, ahead ? candidateRef(worktree) : 'HEAD']);
  if (ahead) await inIndex(worktree, ['read-tree', '--reset', 'HEAD']);
  return true;
}

export async function assertOnBranch({ repo, dir, branch }: Worktree): Promise<void> {
  const { stdout } = await tryGit(repo, ['symbolic-ref', 'HEAD'], { cwd: dir });
  if (stdout !== `refs/heads/${branch}`)
    throw new Refusal(`The worktree ${dir} is no longer on ${branch}.`, 'Switch it back, or remove it.');
}

/** Points the branch and the index at a commit, and leaves the files as they are. */
export async function moveBranch(worktree: Worktree, commit: string): Promise<void> {
  await Promise.all([
    setRef(worktree.repo, `refs/heads/${worktree.branch}`, commit),
    inIndex(worktree, ['read-tree', '--reset', commit]),
  ]);
}

/** Makes the files and the index exactly those of a commit or tree. Ignored and foreign files stay. */
export async function writeFiles(worktree: Worktree, treeish: string): Promise<void> {
  await inIndex(worktree, [...CHECK_OUT, treeish]);
  const keep = worktree.foreign.flatMap((path) => ['-e', `/${path.replace(/[\\*?[]/g, '\\$&')}`]);
  await git(worktree.repo, ['clean', '-ffdq', ...keep], { cwd: worktree.dir });
}

export async function removeWorktree(worktree: Worktree, { withBranch }: { withBranch: boolean }): Promise<void> {
  const { repo, dir, branch } = worktree;
  await deleteWorktree(worktree);
  const refs = [candidateRef(worktree), ...(withBranch ? [`refs/heads/${branch}`] : [])];
  await withRepoLock(repo, async () => {
    for (const ref of refs) await setRef(repo, ref, undefined);
    await rmdir(dirname(dir)).catch(() => {});
  });
}

/** Sets or deletes one of our own refs. */
export async function setRef(repo: Worktree['repo'], ref: string, commit: string | undefined): Promise<void> {
  await clearStaleLock(join(repo.gitDir, `${ref}.lock`));
  if (!commit) await clearPackedRefsLock(repo.gitDir);
  await git(repo, commit ? ['update-ref', '-m', 'nightshift', ref, commit] : ['update-ref', '-d', ref]);
}

export async function indexOf({ dir }: Worktree): Promise<string | undefined> {
  const link = await readFile(join(dir, '.git'), 'utf8').catch(() => undefined);
  return link && resolve(dir, link.replace(/^gitdir: /, '').trim(), 'index');
}

async function inIndex(worktree: Worktree, args: string[]): Promise<void> {
  await clearStaleLock(`${await indexOf(worktree)}.lock`);
  await git(worktree.repo, args, { cwd: worktree.dir });
}

async function deleteWorktree({ repo, dir }: Worktree): Promise<void> {
  if (existsSync(join(dir, '.git', 'HEAD'))) throw new Refusal(`${dir} is a repository of its own.`, 'Move it away.');
  await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  await withRepoLock(repo, () => unregister(repo.gitDir, dir));
}
