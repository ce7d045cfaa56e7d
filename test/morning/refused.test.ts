import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { noteRefused } from '../../src/git/refused.js';
import { clean } from '../../src/morning/clean.js';
import { writeFiles } from '../support/repo.js';
import { morningAfter } from './support.js';

const blocked = (name) => ({ files: { [name]: name }, status: 'blocked', blockedBy: 'boundary' });

test("clean frees what only refused candidates hold, and nothing of the user's or of a pending decision", async () => {
  const blockers = [{ id: 'B1', task: 2, symptom: 'It crosses.', needs: 'Allow it.', patch: 'diff' }];
  const morning = await morningAfter([blocked('a'), blocked('b')], {
    github: false,
    onBase: [{ old: 'only in history' }, { old: null }],
    record: { blockers },
  });
  const { git, repo, profile, tasks } = morning;
  const has = (id) => git('cat-file', '--batch-all-objects', '--batch-check').includes(id);
  const dirs = tasks.map(({ slug }) => `${repo}.nightshift/${slug}`);
  /** As the night makes one. `large` goes into a pack of its own, as a file of over 512 MB does. */
  const candidate = (at, files) => {
    if (!existsSync(dirs[at])) git('worktree', 'add', dirs[at], tasks[at].branch);
    writeFiles(dirs[at], files);
    git('-C', dirs[at], '-c', 'core.bigFileThreshold=100k', 'add', '-A');
    const commit = git('commit-tree', '-p', tasks[at].head, '-m', 'Work', git('-C', dirs[at], 'write-tree'));
    git('-C', dirs[at], 'read-tree', 'HEAD');
    git('update-ref', `refs/nightshift/candidates/${tasks[at].slug}`, commit);
    return {
      commit,
      ...Object.fromEntries(Object.keys(files).map((name) => [name, git('rev-parse', `${commit}:${name}`)])),
    };
  };
  const handedBack = candidate(0, { large: randomBytes(200_000) });
  await noteRefused(profile, handedBack.commit);
  rmSync(join(dirs[0], 'large'));
  const last = candidate(0, { secret: 'secret', old: 'only in history', staged: 'staged', stashed: 'stashed' });
  const pending = candidate(1, { Makefile: 'all:' });
  await noteRefused(profile, pending.commit);
  writeFiles(repo, { stashed: 'stashed' });
  git('add', 'stashed');
  const dropped = git('stash', 'create');
  writeFiles(repo, { stashed: 'unstaged', staged: 'staged' });
  const unstaged = git('hash-object', '-w', 'stashed');
  git('add', 'staged');
  git('rm', '-qf', '--cached', 'stashed');

  writeFiles(repo, { '.git/index.lock': '' });
  expect((await clean(profile)).freed).toBeUndefined();
  rmSync(join(repo, '.git/index.lock'));

  expect((await clean(profile)).freed).toBeGreaterThan(200_000);
  expect([handedBack.commit, handedBack.large, last.commit, last.secret].filter(has)).toEqual([]);
  const kept = [last.old, last.staged, last.stashed, dropped, unstaged, pending.commit, pending.Makefile];
  expect(kept.filter(has)).toEqual(kept);
  expect([readdirSync(join(repo, '.git/objects/pack')), existsSync(join(dirs[0], 'secret'))]).toEqual([[], true]);

  await clean(profile);
  expect(has(last.secret)).toBe(false);
  expect(git('fsck', '--no-dangling')).toBe('');
});
