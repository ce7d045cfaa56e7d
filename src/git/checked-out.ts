import { readdir, readFile, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { ifExists } from '../home/files.js';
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
  for (const { dir, adminDir, head } of await checkoutsOf(repo)) {
    const read = async (file: string): Promise<string[]> =>
      ((await ifExists(readFile(join(adminDir, file), 'utf8'))) ?? '').split('\n');
    const inDir = `git -C ${shellWord(dir)}`;
    // Either operation ends on the branch again.
    const end = (command: string): string =>
      `Finish that, or run: \`${inDir} ${command}${dir === own ? '' : ` && ${inDir} switch --detach`}\``;
    const rebased = await Promise.all(REBASE_FILES.map(read));
    if (rebased.flat().includes(ref)) throw new Refusal(`${branch} is being rebased in ${dir}.`, end('rebase --abort'));
    if ((await read('BISECT_START')).includes(branch))
      throw new Refusal(`${branch} is being bisected in ${dir}.`, end('bisect reset'));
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
  /** Where git keeps its HEAD and its operations under way. */
  adminDir: string;
  head: string | undefined;
}

// `git worktree list` names no checkout's own folder in the repository, and fails on a worktree that is half made.
async function checkoutsOf(repo: Repo & { gitDir: string }): Promise<Checkout[]> {
  const { gitDir } = repo;
  const linked = (await ifExists(readdir(join(gitDir, 'worktrees')))) ?? [];
  const checkouts: Checkout[] = [];
  for (const adminDir of [gitDir, ...linked.map((name) => join(gitDir, 'worktrees', name))]) {
    const [link, file] = await Promise.all(
      ['gitdir', 'HEAD'].map(async (name) => (await ifExists(readFile(join(adminDir, name), 'utf8')))?.trim()),
    );
    if (adminDir !== gitDir && (!link || (await isAnothers(repo, dirname(resolve(adminDir, link)))))) continue;
    const head = file === REFTABLE_HEAD ? await headIn(repo, adminDir) : file?.replace(/^ref: /, '');
    const main = basename(gitDir) === '.git' ? dirname(gitDir) : repo.repo;
    checkouts.push({ dir: link ? dirname(resolve(adminDir, link)) : main, adminDir, head });
  }
  return checkouts;
}

/** What the file holds where git keeps refs in a reftable. */
const REFTABLE_HEAD = 'ref: refs/heads/.invalid';

const headIn = async (repo: Repo, adminDir: string): Promise<string> =>
  `refs/heads/${await git(repo, [`--git-dir=${adminDir}`, 'branch', '--show-current'])}`;
