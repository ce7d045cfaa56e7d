import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fetchBranch, pushBranch } from '../../src/git/remote.js';
import { unattendedGit } from '../../src/git/unattended.js';
import { eventually } from '../support/eventually.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

const BRANCH = 'nightshift/a';
const hasLfs = spawnSync('git', ['lfs', 'version']).status === 0;

/** Points origin at a loopback server, with a password in its address. */
async function servedBy({ git }, handler) {
  const server = createServer(handler).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  git('remote', 'set-url', 'origin', `http://hunter2@127.0.0.1:${server.address().port}/a/b.git`);
  return server;
}

test('a push moves one branch and nothing else, whatever the config and hooks say', async () => {
  const project = makeRepo();
  const { git, base } = project;
  const commit = project.commit({ 'a.txt': '' });
  git('tag', '-a', '-m', 'Tag', 'v1');
  const config = { 'push.default': 'upstream', 'push.followTags': 'true', 'remote.origin.mirror': 'true' };
  for (const entry of Object.entries(config)) git('config', ...entry);
  writeFiles(project.repo, { '.git/hooks/pre-push': '#!/bin/sh\nexit 1\n' });
  expect(await pushBranch(project, commit, BRANCH)).toEqual({ pushed: true });
  expect(await pushBranch(project, commit, BRANCH)).toEqual({ pushed: true });
  expect(project.originGit('show-ref')).toBe(`${base} refs/heads/main\n${commit} refs/heads/${BRANCH}`);
});

test('nothing can be deleted, forced, or pushed outside nightshift/', async () => {
  const project = makeRepo();
  const { base } = project;
  const branches = ['main', 'nightshift', 'nightshift/../main', 'nightshift/a:main', 'nightshift/*'];
  for (const pair of [['', BRANCH], [`+${base}`, BRANCH], ...branches.map((branch) => [base, branch])]) {
    await expect(pushBranch(project, ...pair)).rejects.toMatchObject({ name: 'Refusal' });
  }
});

test('a branch that the user pushed to is never overwritten', async () => {
  const project = makeRepo();
  const first = project.commit({ 'a.txt': '' });
  expect(await fetchBranch(project, BRANCH)).toBeUndefined();
  await pushBranch(project, first, BRANCH);
  const theirs = project.originGit('commit-tree', `${first}^{tree}`, '-p', first, '-m', 'By the user');
  project.originGit('update-ref', `refs/heads/${BRANCH}`, theirs);
  expect(await pushBranch(project, first, BRANCH)).toEqual({ pushed: true });
  expect(await pushBranch(project, project.commit({ 'b.txt': '' }), BRANCH)).toMatchObject({ pushed: false });
  expect(await fetchBranch(project, BRANCH)).toBe(theirs);
});

test('a refusal by origin’s hook is returned with what the hook said', async () => {
  const project = makeRepo();
  writeFiles(project.origin, { 'hooks/pre-receive': '#!/bin/sh\necho "Frozen: the build timed out"\nexit 1\n' });
  const push = await pushBranch(project, project.base, BRANCH);
  expect(push).toEqual({ pushed: false, reason: expect.stringContaining('Frozen') });
});

test('a refused login is returned and an outage is thrown, both without the password', async () => {
  const project = makeRepo();
  let status = 0;
  const server = await servedBy(project, (request, response) =>
    status ? response.writeHead(status, { 'www-authenticate': 'Basic' }).end() : request.destroy(),
  );
  const push = () => pushBranch(project, project.base, BRANCH).catch(({ name, message }) => ({ name, message }));
  const clean = expect.not.stringContaining('hunter2');
  for (status of [401, 403, 404]) expect(await push()).toEqual({ pushed: false, reason: clean });
  for (status of [429, 503, 0]) expect(await push()).toEqual({ name: 'Error', message: clean });
  await expect(fetchBranch(project, BRANCH)).rejects.toThrow('Could not fetch');
  await new Promise((closed) => server.close(closed));
  expect(await push()).toEqual({ name: 'Error', message: clean });
});

test('a failure that is not known is tried three times and returned, and one that passes is not noticed', async () => {
  const project = makeRepo();
  const tries = join(project.root, 'tries');
  const script = `#!/bin/sh\necho >> ${tries}\n[ $(wc -l < ${tries}) = 5 ] && exec git receive-pack "$@"\necho Odd >&2\nexit 1\n`;
  writeFiles(project.root, { receive: script });
  project.git('config', 'remote.origin.receivepack', join(project.root, 'receive'));
  const push = () => pushBranch(project, project.base, BRANCH);
  expect(await push()).toEqual({ pushed: false, reason: expect.stringContaining('Odd') });
  expect(readFileSync(tries, 'utf8')).toHaveLength(3);
  expect(await push()).toEqual({ pushed: true });
});

test('an origin that never answers is given up at the deadline', async () => {
  const project = makeRepo();
  const server = await servedBy(project, () => {});
  const result = await unattendedGit(project, ['ls-remote', 'origin'], 300);
  expect(result).toMatchObject({ exitCode: undefined, stderr: 'no answer within 300ms' });
  server.close();
});

test('those who ask at once share a fetch, and one who asks while it runs gets a later one', async () => {
  const project = makeRepo();
  const folder = tempDir();
  const serve = `echo >> ${folder}/fetches; git upload-pack "$1"; touch ${folder}/served; until [ -e ${folder}/go ]; do sleep 0.02; done`;
  writeFiles(folder, { serve: `#!/bin/sh\n${serve}\n` });
  project.git('config', 'remote.origin.uploadpack', `sh ${folder}/serve`);
  const four = () => Promise.all(Array.from({ length: 4 }, () => fetchBranch(project, 'main')));

  const early = four();
  await eventually(() => existsSync(join(folder, 'served')));
  const later = project.originGit('commit-tree', '-p', 'main', '-m', 'Later', 'main^{tree}');
  project.originGit('update-ref', 'refs/heads/main', later);
  const late = four();
  writeFiles(folder, { go: '' });
  await early;
  expect(await late).toEqual(Array(4).fill(later));
  expect(readFileSync(join(folder, 'fetches'), 'utf8')).toBe('\n\n');
});

(hasLfs ? test : test.skip)('LFS objects are pushed with their branch', async () => {
  const project = makeRepo();
  const { git, origin } = project;
  git('lfs', 'install', '--skip-repo');
  const commit = project.commit({ 'art/.gitattributes': '*.bin filter=lfs -text\n', 'art/big.bin': 'Large' });
  const config = git('config', '--local', '--list');
  expect(await pushBranch(project, commit, BRANCH)).toEqual({ pushed: true });
  const [, id] = /sha256:(\w+)/.exec(git('show', 'HEAD:art/big.bin'));
  expect(existsSync(join(origin, 'lfs/objects', id.slice(0, 2), id.slice(2, 4), id))).toBe(true);
  expect(git('config', '--local', '--list')).toBe(config);
});
