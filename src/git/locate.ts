import { existsSync, statSync } from 'node:fs';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import type { Env } from '../home/paths.js';
import { git, type Repo, resolveCommit, tryGit } from './run.js';
import { OLDEST_GIT } from './version.js';

/** The checkout that holds a folder, and the git folder that its worktrees share. */
export async function locateRepo(folder: string, env: Env): Promise<{ repo: string; gitDir: string }> {
  const path = resolve(folder);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Refusal(`${path} is not a folder.`, 'Name your git repository with --repo DIR.');
  }
  const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir'];
  const { exitCode, stdout, stderr } = await tryGit({ repo: path, env }, args);
  const [repo, gitDir] = stdout.split('\n');
  if (exitCode === 0 && repo && gitDir) return { repo, gitDir };
  if (exitCode === undefined)
    throw new Refusal('git could not be run.', `Install git ${OLDEST_GIT} or later, on PATH.`);
  if (stderr.includes('not a git repository: '))
    throw new Refusal(
      `${path} is a worktree whose repository has moved.`,
      'In that repository, run: git worktree repair',
    );
  throw stderr.includes('not a git repository')
    ? new Refusal(`${path} is not a git repository.`, 'Name one with --repo DIR, or run: git init')
    : new Refusal(`git cannot use ${path}: ${stderr.trim()}`, 'Name a checkout with --repo DIR.');
}

/** A file of the default branch that the checked-out branch does not have. */
export async function readFromDefaultBranch(repo: Repo, path: string): Promise<Uint8Array | undefined> {
  const refs = ['HEAD', 'origin/HEAD', 'origin/main', 'origin/master', 'main', 'master'];
  const input = refs.map((ref) => `${ref}:${path}\n`).join('');
  const found = (await git(repo, ['cat-file', '--batch-check=%(objectname)'], { input })).split('\n');
  const index = found.findIndex((line) => /^[0-9a-f]+$/.test(line));
  if (index < 1) return undefined;
  return Buffer.from(await git(repo, ['cat-file', 'blob', found[index] ?? ''], { encoding: 'latin1' }), 'latin1');
}

export async function excludeRecords(gitDir: string): Promise<void> {
  const file = join(gitDir, 'info', 'exclude');
  const text = existsSync(file) ? await readFile(file, 'utf8') : '';
  if (/^\/?\.nightshift\/\r?$/m.test(text)) return;
  await mkdir(dirname(file), { recursive: true });
  await appendFile(file, `${text === '' || text.endsWith('\n') ? '' : '\n'}.nightshift/\n`);
}

export async function hasCommits(repo: Repo): Promise<boolean> {
  return (await git(repo, ['for-each-ref', '--count=1'])) !== '' || (await resolveCommit(repo, 'HEAD')) !== undefined;
}
