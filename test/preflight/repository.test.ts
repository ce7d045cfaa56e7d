import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { probeRepository } from '../../src/preflight/repository.js';
import { makeRepo, writeFiles } from '../support/repo.js';

const said = ({ verdicts }, kind) =>
  verdicts
    .filter(({ verdict }) => verdict === kind)
    .map(({ text, repair }) => `${text} ${repair}`)
    .join('\n');

/** Moves a branch of origin, as a colleague would. */
function advance({ originGit }, branch, from = 'main') {
  const commit = originGit('commit-tree', `${from}^{tree}`, '-p', from, '-m', `On ${branch}`);
  originGit('update-ref', `refs/heads/${branch}`, commit);
  return commit;
}

test('tasks start from origin’s default branch, and the checkout stays exactly as it was', async () => {
  const project = makeRepo();
  const { git, originGit, repo } = project;
  const commit = advance(project, 'trunk');
  originGit('symbolic-ref', 'HEAD', 'refs/heads/trunk');
  originGit('tag', 'v1', commit);
  git('switch', '-c', 'wip');
  git('tag', 'mine');
  git('config', 'fetch.pruneTags', 'true');
  git('config', '--add', 'remote.origin.fetch', '+refs/heads/*:refs/heads/*');
  writeFiles(repo, { 'README.md': 'Dirty', 'new.txt': '' });
  const state = () => [
    git('status', '--porcelain', '--branch'),
    git('for-each-ref', 'refs/heads', 'refs/tags'),
    git('config', '--local', '--list'),
    originGit('for-each-ref'),
    existsSync(join(repo, '.git/FETCH_HEAD')),
  ];
  const before = state();
  const result = await probeRepository(project.profile());
  expect(result.origin).toEqual({ base: { branch: 'trunk', commit }, remote: true, push: true, sign: false });
  expect(said(result, 'warn')).toBe('');
  expect(state()).toEqual(before);
});

test('an origin whose HEAD names no branch falls back to main', async () => {
  const { originGit, profile } = makeRepo();
  originGit('symbolic-ref', 'HEAD', 'refs/heads/master');
  expect((await probeRepository(profile())).origin).toMatchObject({ base: { branch: 'main' }, push: true });
});

test('a shallow single-branch clone gets another base and the nights’ branches, pruned', async () => {
  const project = makeRepo();
  advance(project, 'main');
  const repo = join(project.root, 'shallow');
  project.git('clone', '--depth=1', `file://${project.origin}`, repo);
  const git = (...args) => project.git('-C', repo, ...args);
  const tracked = () => git('for-each-ref', '--format=%(refname:lstrip=3)', 'refs/remotes/origin/nightshift');
  git('update-ref', 'refs/remotes/origin/nightshift', 'HEAD');
  const [commit] = ['release', 'nightshift/a', 'nightshift/b'].map((branch) => advance(project, branch));
  const probe = (base) => probeRepository({ ...project.profile({}, { base }), repo });
  expect((await probe('origin/release')).origin).toMatchObject({ base: { branch: 'release', commit }, push: true });
  expect(tracked()).toBe('nightshift/a\nnightshift/b');
  project.originGit('branch', '-D', 'nightshift/a');
  await probe();
  expect(tracked()).toBe('nightshift/b');
});

test('with no remote, the base is the configured default, main, master or the current branch', async () => {
  const { git, profile } = makeRepo(undefined, { origin: false });
  const base = async () => (await probeRepository(profile())).origin?.base.branch;
  for (const branch of ['master', 'trunk']) git('branch', branch);
  git('switch', '-c', 'wip');
  git('config', 'init.defaultBranch', 'trunk');
  expect((await probeRepository(profile())).origin).toMatchObject({ remote: false, push: false });
  for (const branch of ['trunk', 'main', 'master']) {
    expect(await base()).toBe(branch);
    git('branch', '-D', branch);
  }
  expect(await base()).toBe('wip');
  git('switch', '--detach');
  expect(said(await probeRepository(profile()), 'refuse')).toContain('--base');
});

test('no commits and an unknown base are refused', async () => {
  const { git, root, profile } = makeRepo();
  git('init', join(root, 'empty'));
  const empty = await probeRepository({ ...profile(), repo: join(root, 'empty') });
  expect(empty).toEqual({ verdicts: [expect.objectContaining({ text: expect.stringContaining('no commits') })] });
  for (const base of ['mian', '--all', '', 'main~1', '*']) {
    expect(said(await probeRepository(profile({}, { base })), 'refuse')).toContain(`no branch named "${base}"`);
  }
});

test('commits that were never pushed are not published', async () => {
  const { git, commit, base, profile } = makeRepo();
  const unpushed = commit({ 'a.txt': '' });
  const ahead = await probeRepository(profile());
  expect(ahead.origin.base.commit).toBe(base);
  expect(said(ahead, 'warn')).toMatch(/1 commit ahead.*git push origin main/);
  git('branch', 'wip;x');
  const local = await probeRepository(profile({}, { base: 'wip;x' }));
  expect(local.origin).toMatchObject({ base: { commit: unpushed }, push: false });
  expect(said(local, 'warn')).toContain("git push origin 'wip;x'");
});

test('with origin out of reach, the night works locally from the last fetched commit', async () => {
  const { origin, commit, base, profile } = makeRepo();
  commit({ 'a.txt': '' });
  renameSync(origin, `${origin}.unavailable`);
  const result = await probeRepository(profile());
  expect(result.origin).toMatchObject({ base: { branch: 'main', commit: base }, remote: true, push: false });
  expect(said(result, 'warn')).toContain('could not be fetched');
});

test('a fetch that loses a race for its ref still gives origin’s commit', async () => {
  const project = makeRepo();
  const commit = advance(project, 'main');
  writeFiles(project.repo, { '.git/refs/remotes/origin/main.lock': '' });
  expect((await probeRepository(project.profile())).origin).toMatchObject({ base: { commit }, push: true });
});

test('--no-push and an origin that takes no push keep branches local', async () => {
  const { git, profile } = makeRepo();
  expect((await probeRepository(profile({}, { push: false }))).origin).toMatchObject({ remote: true, push: false });
  git('config', 'remote.origin.receivepack', 'echo "ERROR: Permission to a/b.git denied to me." >&2; false');
  const result = await probeRepository(profile());
  expect(result.origin.push).toBe(false);
  expect(said(result, 'warn')).toContain('denied to me');
});

test('a branch named nightshift is refused wherever it is in the way', async () => {
  const project = makeRepo();
  advance(project, 'nightshift');
  expect(said(await probeRepository(project.profile()), 'refuse')).toContain('Origin has a branch named nightshift');
  const locally = () => probeRepository(project.profile({}, { push: false }));
  expect((await locally()).origin).toBeDefined();
  project.git('branch', 'nightshift');
  const result = await locally();
  expect(result.origin).toBeUndefined();
  expect(said(result, 'refuse')).toContain('git branch -m nightshift');
});

test('without a git identity commits are ours, and are still signed by a key that needs no prompt', async () => {
  const { git, root, env, profile } = makeRepo();
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(root, 'key')], { env });
  writeFiles(env.HOME, { '.gitconfig': '[commit]\ngpgsign = yes\n[gpg]\nformat = ssh\n' });
  git('config', 'user.signingKey', join(root, 'key'));
  const result = await probeRepository(profile());
  expect(result.origin).toMatchObject({ author: { name: 'Nightshift' }, sign: true });
  expect(said(result, 'warn')).toContain('git config --global user.name');

  execFileSync('ssh-keygen', ['-q', '-p', '-P', '', '-N', 'passphrase', '-f', join(root, 'key')], { env });
  expect((await probeRepository(profile())).origin.sign).toBe(false);
});

test('a signer that waits for an answer is ended, and commits are said to be unsigned', async () => {
  const { git, root, profile } = makeRepo();
  writeFiles(root, { signer: `#!/bin/sh\necho $$ > ${root}/pid\nexec sleep 600\n` });
  git('config', 'commit.gpgSign', 'true');
  git('config', 'gpg.program', join(root, 'signer'));
  const result = await probeRepository(profile());
  expect(result.origin.sign).toBe(false);
  expect(said(result, 'warn')).toContain('Commits are unsigned');
  const pid = readFileSync(join(root, 'pid'), 'utf8').trim();
  const state = execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`], { encoding: 'utf8' });
  expect(state.trim()).toMatch(/^(Z.*)?$/);
});
