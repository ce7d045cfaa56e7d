import { randomUUID } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Origin } from './remote.js';
import { git, type Repo, tryGit } from './run.js';
import { unattendedGit } from './unattended.js';
import { indexOf, type Worktree } from './worktree.js';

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

/** The worktree's files as a tree. Its own index is left alone, so the agent's `git diff` still shows its work. */
export async function snapshotTree(worktree: Worktree): Promise<string> {
  const { repo, dir, foreign } = worktree;
  const own = await indexOf(worktree);
  const index = `${own}-${randomUUID()}`;
  // By the index's own time git tells which files may have changed within the second that it was written.
  await cp(own ?? '', index, { preserveTimestamps: true });
  try {
    const options = { cwd: dir, env: { GIT_INDEX_FILE: index } };
    const input = [
      '.',
      ...foreign.filter((path) => !isBeyondLink(dir, path)).map((path) => `:(exclude,literal)${path}`),
    ].join('\0');
    const args = ['add', '-A', '--ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul'];
    // Status 1 is for what git cannot hold, such as a socket or an empty nested repository.
    const { exitCode = 128, stderr } = await tryGit(repo, args, { ...options, input });
    if (exitCode > 1 || /unable to (write|create)|No space left/.test(stderr))
      throw new Error(`git add failed: ${stderr}`);
    return await git(repo, ['write-tree'], options);
  } finally {
    await rm(index, { force: true });
  }
}

/** Git refuses a pathspec there, and adds nothing from there either. */
function isBeyondLink(dir: string, path: string): boolean {
  let folder = dir;
  for (const name of path.split('/').slice(0, -1)) {
    folder = join(folder, name);
    const stats = lstatSync(folder, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats?.isSymbolicLink() ?? false;
  }
  return false;
}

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

export async function submodulePaths(repo: Repo, commit: string): Promise<string[]> {
  const entries = (await git(repo, ['ls-tree', '-r', '-d', '-z', commit])).split('\0');
  return entries.filter((entry) => entry.startsWith('160000')).map((entry) => entry.slice(entry.indexOf('\t') + 1));
}
