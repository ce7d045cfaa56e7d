import fc from 'fast-check';
import { trailers } from '../../src/domain/markers.js';
import { moveCommits } from '../../src/git/move.js';
import { heldBy, withdrawnCommits } from '../../src/git/withdrawn.js';
import { makeRepo } from '../support/repo.js';

const CUSTOMERS = 'name,card\nAda,4111\n';
const marked = (subject) => `${subject}\n\n${trailers({ keys: ['todo:x'], textHash: 'abc', complete: true })}`;

/** Main has a commit with customers.csv, and the checkout is on a task's branch that starts there. */
function leaked(options) {
  const made = makeRepo({ 'a.txt': 'one\ntwo\nthree\n' }, options);
  const leak = made.commit({ 'customers.csv': CUSTOMERS, 'a.txt': 'one\nsecret\nthree\n' });
  if (options?.origin !== false) made.git('push');
  made.git('switch', '-c', 'nightshift/x');
  const bases = [{ branch: 'main', commit: leak, local: options?.origin === false }];
  return {
    ...made,
    leak,
    withdraw: () => made.git('push', '--force', 'origin', `${made.base}:refs/heads/main`),
    held: async (known = bases) =>
      heldBy(made, made.git('rev-parse', 'HEAD'), await withdrawnCommits(made, 'main', known), ['todo:x']),
    move: (onto = made.base, leave = [leak]) =>
      moveCommits(made.profile(), { sign: false }, { head: made.git('rev-parse', 'HEAD'), onto, leave }),
    files: (treeish) => made.git('ls-tree', '-r', '--name-only', treeish).split('\n'),
  };
}

describe('a commit is withdrawn', () => {
  test('once origin has lost it, even while the local branch has it', async () => {
    const { commit, held, withdraw, leak } = leaked();
    commit({ 'b.txt': 'b' }, marked('feat: b'));
    expect(await held()).toEqual([]);
    withdraw();
    expect(await held()).toEqual([leak]);
  });

  test("by git's log alone, and by the records alone", async () => {
    const { git, held, withdraw, leak } = leaked();
    withdraw();
    expect(await held([])).toEqual([leak]);
    git('reflog', 'expire', '--expire=all', '--all');
    expect(await held()).toEqual([leak]);
  });

  test('with no origin, once the local branch has lost it', async () => {
    const { git, held, base, leak } = leaked({ origin: false });
    expect(await held()).toEqual([]);
    git('branch', '-f', 'main', base);
    expect(await held()).toEqual([leak]);
  });

  test('but not when it was only never pushed', async () => {
    const { git, held, base, root } = leaked({ origin: false });
    git('init', '--bare', `${root}/origin.git`);
    git('remote', 'add', 'origin', `${root}/origin.git`);
    git('push', 'origin', `${base}:refs/heads/main`);
    expect(await held()).toEqual([]);
  });

  test("but not when it is the task's own, merged and taken back", async () => {
    const { git, commit, held, leak } = leaked();
    commit({ 'b.txt': 'b' }, marked('feat: b'));
    git('push', 'origin', 'HEAD:main');
    git('push', '--force', 'origin', `${leak}:refs/heads/main`);
    expect(await held()).toEqual([]);
  });
});

describe('moving', () => {
  test("keeps each commit's author and message, and nothing of the old base", async () => {
    const { git, commit, move, files, base } = leaked();
    commit({ 'b.txt': 'b' }, marked('feat: b'));
    commit({ 'c.txt': 'c' }, 'fix: by hand');
    git('commit', '--amend', '--no-edit', '--author', 'Tess <tess@example.com>');
    const log = (range) => git('log', '--format=%an %ae %ad %B', range);
    const { head } = await move();
    expect(log(`${base}..${head}`)).toBe(log('HEAD~2..HEAD'));
    expect(files(head)).toEqual(['a.txt', 'b.txt', 'c.txt']);
    expect(git('show', `${head}:a.txt`)).not.toContain('secret');
  });

  test('works onto a history that shares no commit', async () => {
    const { git, commit, move, files, base } = leaked();
    commit({ 'b.txt': 'b' });
    const root = git('commit-tree', '-m', 'Start again', `${base}^{tree}`);
    const { head } = await move(root);
    expect(git('rev-parse', `${head}^`)).toBe(root);
    expect(files(head)).toEqual(['a.txt', 'b.txt']);
  });

  test.each([
    ['an edit of the withdrawn file', { 'customers.csv': `${CUSTOMERS}Bob,5500\n` }, 'customers.csv'],
    ['a rename of it', { 'customers.csv': null, 'data/people.csv': CUSTOMERS }, 'data/people.csv'],
    ['a copy of it', { 'fixture.csv': CUSTOMERS }, 'fixture.csv'],
    ['an edit beside a withdrawn line', { 'a.txt': 'one\nsecret\nthree!\n' }, 'a.txt'],
  ])('%s is a conflict, and the rest is kept', async (_, changes, path) => {
    const { git, commit, move, base } = leaked();
    commit({ ...changes, 'b.txt': 'b' });
    const { head, conflicts, tree } = await move();
    expect([head, conflicts]).toEqual([undefined, [path]]);
    expect(git('diff', '--name-only', base, tree)).toBe('b.txt');
  });

  test('keeps what a merge resolved, and no commit on the way holds the withdrawn file', async () => {
    const { git, commit, move, base, leak } = leaked();
    commit({ 'b.txt': 'ours\n', 'copy.csv': CUSTOMERS }, 'feat: b');
    git('switch', 'main');
    const later = commit({ 'b.txt': 'theirs\n' });
    git('rebase', '--onto', base, leak);
    git('switch', 'nightshift/x');
    expect(() => git('merge', later)).toThrow();
    commit({ 'b.txt': 'both\n', 'copy.csv': null }, 'chore: merge');
    const { head } = await move(git('rev-parse', 'main'), [later]);
    expect(git('show', `${head}:b.txt`)).toBe('both');
    expect(git('log', '-p', head)).not.toContain('4111');
  });

  test('gives the same change on the new base, for any edits that keep clear of the withdrawn ones', async () => {
    const { git, commit, move, base, leak } = leaked();
    const edits = fc.dictionary(fc.constantFrom('b', 'c d', 'é/f', '-g'), fc.constantFrom('', 'x', 'y\n', '#!/bin/sh'));
    const property = fc.asyncProperty(fc.array(edits, { maxLength: 3 }), async (commits) => {
      git('reset', '--hard', leak);
      for (const changes of commits) commit(changes);
      const { head } = await move();
      expect(git('diff', '--raw', base, head)).toBe(git('diff', '--raw', leak, 'HEAD'));
      expect(git('rev-list', head)).not.toContain(leak);
    });
    await fc.assert(property, { seed: 14, numRuns: 12 });
  });
});
