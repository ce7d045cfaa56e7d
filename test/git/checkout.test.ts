import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { checkOut } from '../../src/git/checkout.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

test('a checkout is exact, answers git, is unknown to the repository and repairs itself', async () => {
  const repo = makeRepo({ 'a.txt': 'a', 'deep/b.txt': 'b', '.gitignore': 'ignored\n' });
  repo.git('tag', 'v1');
  repo.git('sparse-checkout', 'set', 'nothing');
  const dir = join(tempDir(), 'tree');
  await checkOut(repo.profile(), dir, repo.base);
  writeFiles(dir, { 'a.txt': 'x', ignored: '', 'k[e]pt': '', '.git/index.lock': '', '.git/index': 'torn' });
  await checkOut(repo.profile(), dir, repo.base, ['k[e]pt']);
  const git = (...args) => execFileSync('git', args, { cwd: dir, env: repo.env, encoding: 'utf8' }).trim();
  expect(readdirSync(dir).sort()).toEqual(['.git', '.gitignore', 'a.txt', 'deep', 'k[e]pt']);
  expect(git('describe', '--tags', '--dirty')).toBe('v1');
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('a checkout answers git again after its repository was renamed', async () => {
  const { profile, repo, base, env } = makeRepo();
  const [dir, renamed] = [join(tempDir(), 'tree'), `${repo}-renamed`];
  const before = profile();
  await checkOut(before, dir, base);
  renameSync(repo, renamed);
  await checkOut({ ...before, repo: renamed, gitDir: join(renamed, '.git') }, dir, base);
  expect(execFileSync('git', ['status', '--porcelain'], { cwd: dir, env, encoding: 'utf8' })).toBe('');
});

test.each(['initialised', 'never initialised'])(
  'a submodule that the user has %s is filled and reset',
  async (state) => {
    const library = makeRepo({ 'lib.txt': 'lib' });
    const repo = makeRepo();
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.origin, 'vendor/lib');
    const commit = repo.commit({});
    if (state !== 'initialised') execFileSync('rm', ['-rf', join(repo.repo, '.git/modules')]);
    const dir = join(tempDir(), 'tree');
    await checkOut(repo.profile(), dir, commit);
    writeFiles(dir, { 'vendor/lib/lib.txt': 'edited', 'vendor/lib/extra': '' });
    await checkOut(repo.profile(), dir, commit);
    expect(readFileSync(join(dir, 'vendor/lib/lib.txt'), 'utf8')).toBe('lib');
    expect(existsSync(join(dir, 'vendor/lib/extra'))).toBe(false);
  },
);
