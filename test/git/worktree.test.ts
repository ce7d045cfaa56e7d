import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { candidateRef, ensureWorktree, moveBranch, removeWorktree, setRef } from '../../src/git/worktree.js';
import { makeRepo, writeFiles } from '../support/repo.js';

function project() {
  const made = makeRepo();
  made.git('branch', 'nightshift/x');
  const repo = made.profile();
  const worktree = { repo, dir: join(`${made.repo}.nightshift`, 'x'), branch: 'nightshift/x', foreign: [] };
  return { ...made, worktree, entry: join(repo.gitDir, 'worktrees', 'x'), gitDir: repo.gitDir };
}

function leaveLock(file) {
  writeFileSync(file, '');
  utimesSync(file, new Date(Date.now() - 60_000), new Date(Date.now() - 60_000));
}

// The files of an entry in the order that `git worktree add` writes them. A kill leaves the last one empty.
const written = (dir) => ({
  locked: 'initializing',
  gitdir: `${dir}/.git\n`,
  HEAD: '0'.repeat(40),
  commondir: '../..',
});

test.each([1, 2, 3, 4])('a worktree whose making was killed at its file %i is made again', async (count) => {
  const { worktree, entry, gitDir, git } = project();
  const files = Object.entries(written(worktree.dir)).slice(0, count);
  writeFiles(entry, { ...Object.fromEntries(files), [files.at(-1)[0]]: '' });
  mkdirSync(worktree.dir, { recursive: true });
  if (count > 2) writeFiles(worktree.dir, { '.git': `gitdir: ${entry}\n` });

  expect(await ensureWorktree(worktree)).toBe(true);
  expect(git('-C', worktree.dir, 'status', '--porcelain')).toBe('');
  expect(readdirSync(join(gitDir, 'worktrees'))).toEqual(['x']);
  git('fetch', 'origin');
});

test('a checkout that was killed half way is made again', async () => {
  const { worktree, entry } = project();
  await ensureWorktree(worktree);
  rmSync(join(entry, 'index'));
  leaveLock(join(entry, 'index.lock'));
  writeFiles(worktree.dir, { 'README.md': '' });
  expect(await ensureWorktree(worktree)).toBe(true);
  expect(readFileSync(join(worktree.dir, 'README.md'), 'utf8')).toBe('# Sample\n');
});

test('stale locks on the index, the branch and the packed refs stop nothing', async () => {
  const { worktree, entry, gitDir, git, commit } = project();
  await ensureWorktree(worktree);
  const next = commit({ 'a.txt': 'a' });
  git('pack-refs', '--all');
  mkdirSync(join(gitDir, 'refs/heads/nightshift'), { recursive: true });
  for (const name of ['refs/heads/nightshift/x.lock', 'packed-refs.lock', 'packed-refs.new'])
    leaveLock(join(gitDir, name));
  leaveLock(join(entry, 'index.lock'));

  await moveBranch(worktree, next);
  expect(git('rev-parse', 'nightshift/x')).toBe(next);
  await removeWorktree(worktree, { withBranch: true });
  expect(git('branch', '--format=%(refname:short)')).toBe('main');
});

test("a deleted worktree comes back with its last candidate, and the user's own missing worktree stays known", async () => {
  const { worktree, root, git, commit } = project();
  git('worktree', 'add', join(root, 'unplugged', 'x'));
  rmSync(join(root, 'unplugged'), { recursive: true });
  await ensureWorktree(worktree);
  await setRef(worktree.repo, candidateRef(worktree), commit({ 'work.txt': 'work' }));
  rmSync(worktree.dir, { recursive: true });

  expect(await ensureWorktree(worktree)).toBe(true);
  expect(existsSync(join(worktree.dir, 'work.txt'))).toBe(true);
  expect(git('worktree', 'list')).toContain('unplugged');
});

test("a folder of the user's in the worktree's place is left alone", async () => {
  const { worktree } = project();
  writeFiles(worktree.dir, { 'mine.txt': 'mine' });
  await expect(ensureWorktree(worktree)).rejects.toThrow(/in the way/);
  expect(readdirSync(worktree.dir)).toEqual(['mine.txt']);
});

test("a file in the worktree's place is refused, and kept", async () => {
  const { worktree } = project();
  writeFiles(join(worktree.dir, '..'), { x: 'Mine' });
  await expect(ensureWorktree(worktree)).rejects.toThrow('in the way');
  await expect(removeWorktree(worktree, { withBranch: false })).rejects.toThrow('in the way');
  expect(readFileSync(worktree.dir, 'utf8')).toBe('Mine');
});
