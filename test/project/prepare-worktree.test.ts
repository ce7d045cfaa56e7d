import { readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { runBaseline } from '../../src/gate/baseline.js';
import { listJobs } from '../../src/jobs/list.js';
import { discoverProject } from '../../src/project/discover.js';
import { formatWorktree } from '../../src/project/format.js';
import { preparedPaths, prepareWorktree } from '../../src/project/prepare-worktree.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

async function open(files, settings) {
  const repo = makeRepo(files, { origin: false });
  const dir = join(tempDir(), 'worktree');
  repo.git('worktree', 'add', '--detach', dir);
  const profile = repo.profile({ sandbox: false, ...settings });
  const request = {
    id: 't1.work',
    project: await discoverProject(profile, repo.base),
    dir,
    commit: repo.base,
    base: repo.base,
  };
  return { ...repo, profile, request, dir, read: (path) => readFileSync(join(dir, path), 'utf8') };
}

test('a worktree gets its own copy of what the base installed, pointing at its own source, with no job', async () => {
  const setup = 'mkdir .venv; echo "$PWD/src" > .venv/a.pth; ln -s "$PWD/src" .venv/link; echo a > .venv/a';
  const { repo, profile, request, dir, read } = await open({ 'src/a.py': '' }, { setup, copy: ['config/*.env'] });
  writeFiles(repo, { 'config/test.env': 'A=1', 'config/private': '' });
  await runBaseline(profile, { ...request, id: 'baseline' });
  expect(await prepareWorktree(profile, request)).toEqual({});
  expect([read('.venv/a.pth').trim(), readlinkSync(join(dir, '.venv/link'))]).toEqual([`${dir}/src`, `${dir}/src`]);
  expect(statSync(join(dir, '.venv/a')).nlink).toBe(1);
  expect(read('config/test.env')).toBe('A=1');
  expect(await preparedPaths(profile)).toEqual(['.venv', 'config/test.env']);
  expect(await listJobs(profile, 't1.')).toEqual([]);
});

test('a copy entry outside the repository is refused', async () => {
  const { profile, request } = await open({ a: '' }, { copy: '../secret' });
  await expect(prepareWorktree(profile, request)).rejects.toThrow('outside the repository');
});

test('a task that touches more files than a command line holds is still formatted', async () => {
  const log = join(tempDir(), 'log');
  const { profile, request, dir } = await open({ a: '' }, { format: `echo $# >> ${log}` });
  writeFiles(dir, Object.fromEntries(Array.from({ length: 2001 }, (_, at) => [`${at}.txt`, ''])));
  await formatWorktree(profile, request);
  expect(readFileSync(log, 'utf8')).toBe('2000\n1\n');
});

test('a formatter that rewrites everything keeps its edits only in the files that the task touched', async () => {
  const format = 'for file in *.txt; do echo formatted >> "$file"; done; touch cache; echo "$@" > new.md';
  const { profile, request, dir, read } = await open({ 'mine.txt': '', 'other.txt': 'as it was' }, { format });
  writeFiles(dir, { 'mine.txt': 'edited ', 'new.md': '' });
  await formatWorktree(profile, request);
  expect(['mine.txt', 'other.txt', 'new.md'].map(read)).toEqual([
    'edited formatted\n',
    'as it was',
    './mine.txt ./new.md\n',
  ]);
  expect(() => read('cache')).toThrow('ENOENT');
});
