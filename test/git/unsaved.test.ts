import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { markPrepared } from '../../src/git/prepared.js';
import { fillWorktreeSubmodules } from '../../src/git/submodule-edits.js';
import { unsavedWork } from '../../src/git/unsaved.js';
import { ensureWorktree, moveBranch, removeWorktree, writeFiles } from '../../src/git/worktree.js';
import { tempDir } from '../support/repo.js';
import { ignoreGlobally, makeWorktree, touch, withSubmodule } from './worktrees.js';

const FILES = { 'src/a.js': 'one\n', '.gitignore': 'node_modules\nlib/\n.env\n' };

test.each([
  ['build output', touch('node_modules/a.js lib/a.js .DS_Store'), []],
  ['an edit', 'echo two >> src/a.js', ['src/a.js']],
  ['a file that the user ignores', touch('db/1.sql'), ['db/1.sql']],
  ['source that the repository ignores', touch('src/lib/b.js'), ['src/lib/b.js']],
  ['an edit that is only staged', 'echo new > b; git add b; rm b', ['b']],
  ['an edited `copy` file', 'echo KEY=2 >> .env', ['.env']],
  ['a lost .git file', 'rm .git; echo two >> src/a.js', ['src/a.js']],
])('what is unsaved in a worktree with %s', async (_, script, expected) => {
  const before = `${ignoreGlobally('*.sql .DS_Store')}; git config core.ignoreStat true`;
  const { sh, worktree } = await makeWorktree(FILES, before);
  sh(touch('.env made/out.txt'));
  await markPrepared(worktree, { made: ['made'], copied: ['.env'] });
  sh(script);
  expect((await unsavedWork(worktree)).sort()).toEqual(expected);
});

test('a worktree that lost its .git file is linked again, and keeps its edits', async () => {
  const { sh, worktree } = await makeWorktree(FILES);
  sh('rm .git; echo two >> src/a.js');
  expect(await ensureWorktree(worktree)).toBe(false);
  expect(await unsavedWork(worktree)).toEqual(['src/a.js']);
});

describe('a copy of the repository', () => {
  const inCopy = ({ repo, ...worktree }, copy, dir) => ({
    ...worktree,
    repo: { ...repo, repo: copy, gitDir: join(copy, '.git') },
    dir,
  });

  test("neither uses nor removes the original's worktree, and makes its own for the same branch", async () => {
    const { worktree, repo, root, dir, base, sh } = await makeWorktree(FILES);
    sh('echo two >> src/a.js');
    const copy = join(root, 'copy');
    cpSync(repo, copy, { recursive: true });
    const theirs = inCopy(worktree, copy, dir);
    await expect(ensureWorktree(theirs)).rejects.toThrow(/in the way/);
    await expect(removeWorktree(theirs, { withBranch: false })).rejects.toThrow(/in the way/);
    await expect(writeFiles(theirs, base)).rejects.toThrow(/not a worktree of/);

    const own = inCopy(worktree, copy, join(`${copy}.nightshift`, 'x'));
    expect(await ensureWorktree(own)).toBe(true);
    await moveBranch(own, base);
    await removeWorktree(own, { withBranch: true });
    expect(sh('git status --short --branch')).toBe('## nightshift/x\n M src/a.js');
  });

  test('goes on with a worktree that was copied along', async () => {
    const { worktree, root, sh } = await makeWorktree(FILES);
    sh('echo two >> src/a.js');
    const copy = join(tempDir(), 'copy');
    cpSync(root, copy, { recursive: true });
    const own = inCopy(worktree, join(copy, 'project'), join(copy, 'project.nightshift', 'x'));
    expect(await unsavedWork(own)).toEqual(['src/a.js']);
    expect(await ensureWorktree(own)).toBe(false);
    await removeWorktree(own, { withBranch: true });
    expect(sh('git status --short --branch')).toBe('## nightshift/x\n M src/a.js');
  });
});

test('a reset leaves what no snapshot takes, and refuses to write over it', async () => {
  const { sh, worktree, base, git, dir } = await makeWorktree(FILES);
  sh(`${touch('new.js src/lib/b.js tool/c.js')}; cd tool; git init -q; git add .; git commit -qm start`);
  await writeFiles(worktree, base);
  expect(await unsavedWork(worktree)).toEqual(['src/lib/b.js', 'tool']);

  sh(`cd ${worktree.repo.repo}; mkdir src/lib; echo theirs > src/lib/b.js; git add -f src; git commit -qm b`);
  await expect(writeFiles(worktree, git('rev-parse', 'HEAD'))).rejects.toThrow(/overwritten: src\/lib\/b\.js/);
  expect(readFileSync(join(dir, 'src/lib/b.js'), 'utf8')).toBe('new\n');
});

test('a submodule that the base moves or removes is not taken for work', async () => {
  const { worktree, git, dir, base, snapshot, repo, sh } = await makeWorktree(FILES, withSubmodule);
  await fillWorktreeSubmodules(worktree.repo, dir, git('rev-parse', 'HEAD'));
  sh(`cd ${repo}/libs/one; echo two >> lib.c; git commit -qam two; cd ../..; git commit -qam bump`);
  await writeFiles(worktree, git('rev-parse', 'HEAD'));
  expect((await snapshot()).leftOut).toEqual([]);
  await fillWorktreeSubmodules(worktree.repo, dir, git('rev-parse', 'HEAD'));
  expect(readFileSync(join(dir, 'libs/one/lib.c'), 'utf8')).toBe('lib\ntwo\n');

  await writeFiles(worktree, base);
  expect(await unsavedWork(worktree, base)).toEqual([]);
});
