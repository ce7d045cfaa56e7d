import { readdir, readFile, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { ifExists, namesIn } from '../home/files.js';
import { git, type Repo } from './run.js';
import { isAnothers } from './worktree-folder.js';

/**
 * Refuses while moving or deleting the branch would pull it from under someone: a checkout other than `ownDir` is on
 * it, or any checkout is rebasing or bisecting it. Git's `update-ref` looks at none of that.
 */
export async function assertBranchFree(
  repo: Repo & { gitDir: string },
  branch: string,
  ownDir?: string,
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  // Git records a worktree with its links resolved.
  const own = ownDir && join((await ifExists(realpath(dirname(ownDir)))) ?? dirname(ownDir), basename(ownDir));
  for (const { dir, head, rebased, bisected } of await checkoutsOf(repo)) {
    const inDir = `git -C ${shellWord(dir)}`;
    // Either operation ends on the branch again.
    const end = (command: string): string =>
      `Finish that, or run: \`${inDir} ${command}${dir === own ? '' : ` && ${inDir} switch --detach`}\``;
    if (rebased.includes(ref)) throw new Refusal(`${branch} is being rebased in ${dir}.`, end('rebase --abort'));
    if (bisected.includes(branch)) throw new Refusal(`${branch} is being bisected in ${dir}.`, end('bisect reset'));
    if (head !== ref || dir === own) continue;
    const leave = (await ifExists(readdir(dir))) ? `${inDir} switch --detach` : 'git worktree prune';
    throw new Refusal(
      `${branch} is checked out in ${dir}.`,
      `Switch that checkout to another branch, or run: \`${leave}\``,
    );
  }
}

const REBASE_FILES = ['rebase-merge/head-name', 'rebase-merge/update-refs', 'rebase-apply/head-name'];

interface Checkout {
  dir: string;
  head: string | undefined;
  /** The refs that a rebase under way will move. */
  rebased: string[];
  /** The branch that a bisection under way began on. */
  bisected: string[];
}

// `git worktree list` names no checkout's own folder in the repository, and fails on a worktree that is half made.
async function checkoutsOf(repo: Repo & { gitDir: string }): Promise<Checkout[]> {
  const { gitDir } = repo;
  const linked = (await namesIn(join(gitDir, 'worktrees'))).map((name) => join(gitDir, 'worktrees', name));
  const limit = pLimit(AT_ONCE);
  const checkouts = await Promise.all([gitDir, ...linked].map((adminDir) => limit(checkoutOf, repo, adminDir)));
  return checkouts.flatMap((checkout) => checkout ?? []);
}

/** Each opens several files, and a repository may have hundreds of worktrees. */
const AT_ONCE = 16;

/** `adminDir` is where git keeps a checkout's HEAD and its operations under way. */
async function checkoutOf(repo: Repo & { gitDir: string }, adminDir: string): Promise<Checkout | undefined> {
  const { gitDir } = repo;
  const read = async (file: string): Promise<string | undefined> =>
    (await ifExists(readFile(join(adminDir, file), 'utf8')))?.trim();
  const [link, file, bisected, ...rebased] = await Promise.all(
    ['gitdir', 'HEAD', 'BISECT_START', ...REBASE_FILES].map(read),
  );
  const main = basename(gitDir) === '.git' ? dirname(gitDir) : repo.repo;
  const dir = link ? dirname(resolve(adminDir, link)) : main;
  if (adminDir !== gitDir && (!link || (await isAnothers(repo, dir)))) return undefined;
  const head = file === REFTABLE_HEAD ? await headIn(repo, adminDir) : file?.replace(/^ref: /, '');
  return { dir, head, rebased: rebased.flatMap(linesOf), bisected: linesOf(bisected) };
}

const linesOf = (text: string | undefined): string[] => text?.split('\n') ?? [];

/** What the file holds where git keeps refs in a reftable. */
const REFTABLE_HEAD = 'ref: refs/heads/.invalid';

const headIn = async (repo: Repo, adminDir: string): Promise<string> =>
  `refs/heads/${await git(repo, [`--git-dir=${adminDir}`, 'branch', '--show-current'])}`;
