import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { ensureWorktree } from '../../src/git/worktree.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

test('a worktree that moved with its checkout is not made again over its edits', async () => {
  const { root, env, git } = makeRepo();
  git('worktree', 'add', '-b', 'nightshift/task', join(root, 'task'));
  writeFiles(root, { 'task/mine.txt': 'by hand' });
  const moved = join(tempDir(), 'moved');
  renameSync(root, moved);
  const repo = { repo: join(moved, 'project'), gitDir: join(moved, 'project', '.git'), env };
  const worktree = { repo, dir: join(moved, 'task'), branch: 'nightshift/task', foreign: [] };
  await expect(ensureWorktree(worktree)).rejects.toMatchObject({ repair: expect.stringContaining('worktree repair') });
  expect(existsSync(join(moved, 'task', 'mine.txt'))).toBe(true);
});
