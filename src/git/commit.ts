import type { Origin } from './remote.js';
import { git, type Repo } from './run.js';
import { snapshotWorktree } from './snapshot.js';
import { unattendedGit } from './unattended.js';
import type { Worktree } from './worktree-folder.js';

export interface Draft {
  tree: string;
  parents: string[];
  message: string;
}

export interface Size {
  files: number;
  added: number;
  removed: number;
}

const SIGNING_MS = 10_000;

export const snapshotTree = async (worktree: Worktree): Promise<string> => (await snapshotWorktree(worktree)).tree;

/** A commit on no ref. A signer that worked at bedtime may have locked since; the commit is then unsigned. */
export async function writeCommit(
  repo: Repo,
  { author, sign }: Pick<Origin, 'author' | 'sign'>,
  { tree, parents, message }: Draft,
): Promise<{ commit: string; signed: boolean }> {
  const identity = author ? ['-c', `user.name=${author.name}`, '-c', `user.email=${author.email}`] : [];
  const args = [...identity, 'commit-tree', ...parents.flatMap((parent) => ['-p', parent]), '-m', message];
  const signed = sign ? await unattendedGit(repo, [...args, '-S', tree], SIGNING_MS) : undefined;
  if (signed?.exitCode === 0) return { commit: signed.stdout, signed: true };
  return { commit: await git(repo, [...args, '--no-gpg-sign', tree]), signed: false };
}

export const treeOf = (repo: Repo, commit: string): Promise<string> =>
  git(repo, ['rev-parse', '--verify', `${commit}^{tree}`]);

export async function sizeOf(repo: Repo, base: string, head: string): Promise<Size> {
  const line = await git(repo, ['diff-tree', '-r', '-M', '--shortstat', base, head]);
  const count = (word: string): number => Number(new RegExp(`(\\d+) ${word}`).exec(line)?.[1] ?? 0);
  return { files: count('file'), added: count('insertion'), removed: count('deletion') };
}

/** The subjects of a branch's own commits, oldest first. */
export async function subjectsOf(repo: Repo, base: string, head: string): Promise<string[]> {
  const args = [
    'log',
    '--reverse',
    '--no-merges',
    '--no-show-signature',
    '--max-count=100',
    '--format=%s',
    `${base}..${head}`,
  ];
  return (await git(repo, args)).split('\n').filter(Boolean);
}

// Fixed, so that the same content is always the same commit. The date is later than any real one, since git looks for
// a merge base newest first, and would walk all history down to an old date.
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Nightshift'],
    [`GIT_${role}_EMAIL`, 'nightshift@localhost'],
    [`GIT_${role}_DATE`, '2099-01-01T00:00:00Z'],
  ]),
);

/** A commit that is only merged or checked, and never joins a branch. */
export function scratchCommit(repo: Repo, tree: string, parents: string[]): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), '-m', 'Scratch', tree];
  return git(repo, args, { env: IDENTITY });
}
