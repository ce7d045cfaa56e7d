import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { clean } from '../../src/morning/clean.js';
import { openTask } from '../../src/morning/open.js';
import { nightshift } from '../support/night.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { morningAfter, runRepair } from './support.js';

const [A, B] = [{ files: { a: 'a\n' } }, { files: { b: 'b\n' } }];
const withOrigin = (specs, more) => morningAfter(specs, { github: false, origin: true, ...more });
const BRANCH = 'nightshift/task-1';

test("origin's newer fix lands, and is shown as unreviewed; one that comes after the yes is asked about again", async () => {
  const morning = await withOrigin([A]);
  const { user, git } = morning;
  const teammate = morning.teammate(BRANCH);
  teammate.push({ a: 'fixed\n' });
  user.hear = (line) => {
    if (line.startsWith('Rehearsing') && morning.rehearsals() === 1) teammate.push({ more: 'more\n' });
  };
  await morning.land();
  expect([git('show', 'main:a'), git('show', 'main:more')]).toEqual(['fixed', 'more']);
  expect(user.said.filter((line) => line.startsWith('1. '))).toEqual([
    expect.stringContaining('proven by the night, and has 1 commit since · 1 file, +1'),
    expect.stringContaining('has 2 commits since · 2 files, +2'),
  ]);
});

test('the later word on a branch lands, wherever it was said, and two different ones are refused', async () => {
  const morning = await withOrigin(['a', 'b', 'c'].map((name) => ({ files: { [name]: 'night\n' } })));
  const { git, repo, base } = morning;
  const editHere = (number, files, ...flags) => {
    git('switch', '-q', `nightshift/task-${number}`);
    writeFiles(repo, files);
    git('add', '-A');
    git('commit', ...flags);
    git('switch', '-q', 'main');
  };
  editHere(1, { a: 'amended here\n' }, '--amend', '--no-edit');
  const rewriter = morning.teammate('nightshift/task-2');
  rewriter.git('reset', '--hard', base);
  rewriter.push({ b: 'rewritten on origin\n' });
  editHere(3, { mine: '' }, '-m', 'Mine');
  morning.teammate('nightshift/task-3').push({ theirs: '' });

  const refusal = await morning.land().catch((error) => error);
  expect(refusal.message).toContain('each have commits that the other lacks');
  runRepair({ ...morning, repo: (await openTask(morning.profile, '3', morning.user)).worktree }, refusal, 1);
  await morning.land();
  expect([git('show', 'main:a'), git('show', 'main:b')]).toEqual(['amended here', 'rewritten on origin']);
  expect(git('ls-tree', '--name-only', 'main')).toMatch(/mine\n.*theirs/s);
});

test("a teammate's commit that main lacks here stays a commit of its own", async () => {
  for (const hasOwnCommit of [false, true]) {
    const morning = await withOrigin([A], { onBase: [{ theirs: 'theirs\n' }] });
    const { git, base } = morning;
    git('reset', '--hard', `${base}~`);
    // As if it had only ever been fetched.
    git('reflog', 'expire', '--expire=now', 'refs/heads/main');
    if (hasOwnCommit) {
      morning.commit({ mine: '' });
      const refusal = await morning.land([], { method: 'squash' }).catch((error) => error);
      expect(refusal.message).toContain("holds 1 commit of origin's main that your main lacks");
      runRepair(morning, refusal);
    }
    await morning.land([], { method: 'squash' });
    expect([git('show', '--name-only', '--format=', 'main'), git('merge-base', base, 'main')]).toEqual(['a', base]);
    expect(morning.user.said.join('\n').includes("First bring main up to origin's")).toBe(!hasOwnCommit);
  }
});

test('a failed fetch is not taken for an origin with nothing new', async () => {
  const morning = await withOrigin([A, B]);
  renameSync(morning.origin, `${morning.origin}.unavailable`);
  await expect(morning.land()).rejects.toThrow('Origin could not be fetched');
  await expect(morning.undo('2')).rejects.toThrow(/Origin/);
  await openTask(morning.profile, '2', morning.user);
  expect(morning.user.said.join('\n')).toContain('Origin could not be fetched');
  expect(await morning.land(['1'], { offline: true })).toMatchObject({ landed: [{ number: 1 }] });
});

test('two runs at once land each task once', async () => {
  const morning = await morningAfter([A, B], { github: false });
  const land = () => nightshift(['land', '--yes', '--method', 'squash'], { env: morning.env, cwd: morning.repo });
  await Promise.all([land(), land(), land()]);
  expect(morning.git('log', '--format=%s', `${morning.base}..main`)).toBe('feat: task-2\nfeat: task-1');
});

test("while one of the morning's commands runs, the others refuse, from any checkout", async () => {
  const morning = await morningAfter([A], { github: false });
  const { profile, user, git, env } = morning;
  const linked = join(tempDir(), 'linked');
  git('worktree', 'add', '--detach', linked);
  user.confirm = async () => {
    const ticking = nightshift(['tick'], { env, cwd: linked });
    const others = await Promise.allSettled([morning.undo('1'), clean(profile), openTask(profile, '1', user)]);
    const said = [...others.map(({ reason }) => reason?.message), (await ticking).stderr];
    expect(said).toEqual(Array(4).fill(expect.stringContaining('`nightshift land` is running')));
  };
  expect(await morning.land()).toMatchObject({ landed: { length: 1 } });
});

test('an emptied or reverted task is neither landed, settled nor ticked, and work that was squashed by hand is not landed again', async () => {
  const morning = await morningAfter(
    ['a', 'b', 'c', 'd'].map((name) => ({ files: { [name]: `${name}\n` } })),
    { github: false },
  );
  const { git, base, user } = morning;
  git('branch', '--force', BRANCH, base);
  git('switch', '-q', 'nightshift/task-2');
  git('revert', '--no-edit', 'HEAD');
  git('switch', '-q', 'main');
  git('merge', '--no-ff', '--no-edit', 'nightshift/task-3');
  git('revert', '--no-edit', '-m', '1', 'HEAD');
  const before = morning.commit({ d: 'd\n' }, 'Task 4, by hand');

  expect(await morning.land([], { method: 'squash' })).toEqual({ landed: [] });
  expect(git('rev-parse', 'main')).toBe(before);
  expect(user.said.filter((line) => line.includes('has no change to bring'))).toHaveLength(3);
  expect((await morning.stored()).tasks.map(({ settled }) => settled)).toEqual([...Array(3), 'merged']);
  expect(await morning.memory()).toEqual(['closed', 'closed', 'closed', 'merged']);
  for (const name of ['1', '2', '3']) await morning.undo(name);
  expect((await morning.stored()).mergeOrder).toEqual([]);
});

test('a task that was landed and reset off main lands again by name, and one that was reverted can be undone', async () => {
  const morning = await morningAfter([A], { github: false });
  morning.git('switch', '-q', BRANCH);
  morning.commit({ fix: '' });
  morning.git('switch', '-q', 'main');
  await morning.land();
  morning.git('reset', '--hard', morning.base);
  expect(await morning.land(['1'], { method: 'squash' })).toMatchObject({ landed: [{ number: 1 }] });
  expect(morning.git('show', '--name-only', '--format=')).toBe('a\nfix');
  expect(await morning.land(['1'])).toEqual({ landed: [] });
  await expect(morning.undo('1')).rejects.toThrow('has merged');
  morning.git('revert', '--no-edit', 'HEAD');
  expect(await morning.land(['1'])).toEqual({ landed: [] });
  expect(morning.user.said.at(-1)).toContain('Its work was reverted in');
  expect(await morning.undo('1')).toMatchObject({ deleted: [{ branch: BRANCH }] });
});

test.each([
  ['branch.main.mergeOptions', '--strategy=ours --no-ff --no-commit'],
  ['branch.main.mergeOptions', '--squash --autostash'],
  ['pull.twohead', 'ours'],
  ['merge.ff', 'false'],
])('with %s=%s, hooks and a stash, exactly the rehearsed merge lands', async (key, value) => {
  const morning = await morningAfter([A], { github: false });
  const { git, repo, base, tasks } = morning;
  writeFiles(repo, { shared: 'stashed\n', '.git/hooks/post-merge': '#!/bin/sh\ntouch hooked\n' });
  git('stash');
  git('config', key, value);
  for (const name of ['merge.autoStash', 'pull.rebase', 'rerere.enabled']) git('config', name, 'true');
  await morning.land();
  expect([git('log', '-1', '--format=%P'), git('status', '--porcelain')]).toEqual([`${base} ${tasks[0].head}`, '']);
  expect([readFileSync(join(repo, 'a'), 'utf8'), git('show', 'stash:shared')]).toEqual(['a\n', 'stashed']);
});

test("an edit that git's status hides, and an ignored file, are not overwritten", async () => {
  const morning = await morningAfter([{ files: { shared: 'one\n', 'out/a': 'a\n' } }], { github: false });
  const { git, repo } = morning;
  writeFiles(repo, { '.git/info/exclude': 'out\n' });
  for (const [path, flag] of [['shared', 'assume-unchanged'], ['shared', 'skip-worktree'], ['out'], ['out/a']]) {
    if (flag) git('update-index', `--${flag}`, path);
    writeFiles(repo, { [path]: 'mine\n' });
    await expect(morning.land()).rejects.toThrow('would be overwritten');
    expect(readFileSync(join(repo, path), 'utf8')).toBe('mine\n');
    if (flag) git('update-index', `--no-${flag}`, path);
    writeFiles(repo, { [path]: flag ? 'zero\n' : null });
  }
});

test('land waits for a bisection, a merge or a rebase to end, and for a second checkout of main to leave it', async () => {
  const morning = await morningAfter([A, B], { github: false });
  const { git, repo, env, base } = morning;
  const second = join(tempDir(), 'second');
  for (const [command, cause] of [
    ['git bisect start', 'a bisection'],
    ['git merge --no-commit --no-ff -s ours nightshift/task-2', 'a merge'],
    ['git rebase --root --exec false', 'a rebase'],
    [`git worktree add --force ${second} main`, 'also checked out'],
  ]) {
    execaSync(command, { shell: true, cwd: repo, env, reject: false });
    const refusal = await morning.land().catch((error) => error);
    expect([refusal.message, git('rev-parse', 'main')]).toEqual([expect.stringContaining(cause), base]);
    runRepair(morning, refusal);
  }
  await morning.land();
  expect([existsSync(join(repo, 'b')), existsSync(join(second, 'b'))]).toEqual([true, false]);
});

test('land says that a check still fails, where it fails on main too', async () => {
  const morning = await morningAfter([A], { github: false });
  morning.commit({
    'nightshift.yaml': 'sandbox: false\nchecks: [node --test old.test.mjs]\n',
    'old.test.mjs': "import test from 'node:test';\ntest('good', () => {});\ntest('old', () => { throw 1; });\n",
  });
  const { stdout, stderr } = await nightshift(['land', '--yes'], { env: morning.env, cwd: morning.repo });
  expect(stdout).toContain('but `node --test old.test.mjs` still fails as it does on main');
  expect(stdout + stderr).not.toMatch(/green|checks pass/);
});
