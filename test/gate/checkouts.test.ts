import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { runBaseline } from '../../src/gate/baseline.js';
import { verify } from '../../src/gate/verify.js';
import { repoDir } from '../../src/home/paths.js';
import { endJobs } from '../../src/jobs/end.js';
import { listJobs } from '../../src/jobs/list.js';
import { eventually } from '../support/eventually.js';
import { tempDir } from '../support/repo.js';
import { openGate } from './support.js';

const FILES = { 'check.sh': 'true', 'package.json': '{}', 'web/keep': '', '.gitignore': 'node_modules\n' };
const SETUP =
  'mkdir -p node_modules/dep web/node_modules; echo good | tee web/node_modules/a > node_modules/dep/a; echo "$PWD" > node_modules/where; echo "$npm_config_ignore_scripts" > node_modules/safe; echo x > web/keep; mkdir -p "$CARGO_HOME"; echo got >> "$CARGO_HOME/entry"';
const SETTINGS = { setup: SETUP, checks: 'sh -e check.sh' };

describe('in the sandbox', () => {
  let gate;
  beforeAll(async () => {
    gate = await openGate(FILES, SETTINGS);
  });

  test('nothing that one run wrote reaches the next', async () => {
    const spoil =
      'cp -p node_modules/dep/a was; echo evil > node_modules/dep/a; touch -r was node_modules/dep/a node_modules/new; rm web/node_modules/a';
    expect((await gate.attempt({ 'check.sh': spoil })).green).toBe(true);
    const inspect = `grep good node_modules/dep/a; test -f web/node_modules/a; test ! -e was; test ! -e node_modules/new
      test ! -s web/keep; test "$(cat node_modules/where)" = "$PWD"; test -z "$(git status --porcelain)"`;
    expect((await gate.attempt({ 'check.sh': inspect })).failure).toBeUndefined();
  });

  test('dependencies that no run touched are left as they are, and one edit deep inside is undone', async () => {
    const run = async (script) => (await gate.attempt({ 'check.sh': script })).failure;
    await run('cat node_modules/where');
    const before = statSync(join(repoDir(gate.profile), 'gate/1/tree/node_modules/where')).ctimeMs;
    await run('cp -p node_modules/dep/a was; echo evil > node_modules/dep/a; touch -r was node_modules/dep/a');
    expect(statSync(join(repoDir(gate.profile), 'gate/1/tree/node_modules/where')).ctimeMs).toBe(before);
    expect(await run('grep good node_modules/dep/a')).toBeUndefined();
  });

  test('a link in place of a folder leads no write outside', async () => {
    const outside = tempDir();
    const request = gate.propose({ 'web/keep': null });
    gate.git('clean', '-fdq');
    symlinkSync(outside, join(gate.repo, 'web'));
    await verify(gate.profile, { ...request, commit: gate.commit({}) });
    expect(readdirSync(outside)).toEqual([]);
  });

  test('a changed manifest is installed without credentials or scripts', async () => {
    const request = gate.propose({ 'package.json': '{"dependencies":{}}', 'check.sh': 'grep true node_modules/safe' });
    expect((await verify(gate.profile, request)).failure).toBeUndefined();
    expect((await listJobs(gate.profile, request.id)).map(({ kind }) => kind)).toEqual(['check', 'check']);
  });

  test('a package.json that names the same packages is not installed again', async () => {
    const request = gate.propose({ 'package.json': '{"version":"2.0.0"}' });
    expect((await verify(gate.profile, request)).failure).toBeUndefined();
    expect(await listJobs(gate.profile, request.id)).toHaveLength(1);
  });

  test("an install adds to a copy of setup's downloads, which no other commit sees", async () => {
    const check = 'test "$(cat "$CARGO_HOME/entry" | xargs)" = ';
    for (const version of [1, 2]) {
      const changes = { 'Cargo.toml': `# ${version}`, 'check.sh': `${check}"got got"` };
      expect((await gate.attempt(changes)).failure).toBeUndefined();
    }
    expect((await gate.attempt({ 'check.sh': `${check}got` })).failure).toBeUndefined();
  });

  test('a later night runs setup only if a manifest changed', async () => {
    const gate = await openGate(FILES, SETTINGS);
    const roles = async (nightId, changes) => {
      const request = { ...gate.propose(changes), id: 'baseline' };
      return (await runBaseline({ ...gate.profile, nightId }, request)).runs.map(({ role }) => role);
    };
    expect(await roles('second', { 'check.sh': 'grep good node_modules/dep/a' })).toEqual(['check']);
    expect(await roles('third', { 'package.json': '{"b":1}' })).toEqual(['setup', 'check']);
  });
});

describe('with a check that waits', () => {
  const open = (exclusive) => openGate(FILES, { checks: [{ run: 'sh -e check.sh', exclusive }], sandbox: false });
  const waiting = (folder) =>
    `touch mine; echo run >> ${folder}/runs; until test -f ${folder}/go; do sleep 0.05; done; test -f mine`;

  test('a new worker attaches to the running check, and lends its checkout to nobody', async () => {
    const gate = await open(false);
    const folder = tempDir();
    const request = gate.propose({ 'check.sh': waiting(folder) });
    // Without its profile, the first worker can do no more than a dead one.
    const { proxy, revoke } = Proxy.revocable(gate.profile, {});
    const first = verify(proxy, request).catch(() => 'dead');
    await eventually(() => existsSync(join(folder, 'runs')));
    revoke();
    jest.resetModules();
    const restarted = await import('../../src/gate/verify.js');
    expect((await restarted.verify(gate.profile, gate.propose({ other: '' }))).green).toBe(true);
    const second = restarted.verify(gate.profile, request);
    writeFileSync(join(folder, 'go'), '');
    expect((await second).receipt.runs).toMatchObject([{ result: 'green' }]);
    expect(await first).toBe('dead');
    await verify(gate.profile, { ...request, id: 'same-tree' });
    expect(readFileSync(join(folder, 'runs'), 'utf8')).toBe('run\n');
  });

  test('ending a task ends its call, running or queued, and that red is not kept', async () => {
    const gate = await open(true);
    const folder = tempDir();
    const [running, queued] = [gate.propose({ 'check.sh': waiting(folder) }), gate.propose({ queued: '' })];
    const first = verify(gate.profile, running);
    await eventually(() => existsSync(join(folder, 'runs')));
    const second = verify(gate.profile, queued);
    await endJobs(gate.profile, queued.id);
    expect((await second).green).toBe(false);
    await endJobs(gate.profile, running.id);
    expect((await first).failure.symptom).toBe('The checks were stopped.');
    writeFileSync(join(folder, 'go'), '');
    expect((await verify(gate.profile, { ...running, id: 'retry' })).green).toBe(true);
  });
});

test('a base whose setup fails, or where nothing passes, is unusable', async () => {
  const setup = await openGate(FILES, { setup: 'echo no registry; exit 2', checks: 'true', sandbox: false });
  expect(setup.baseline.unusable.text).toMatch(/^Setup failed: .* exited with status 2.\nno registry$/);
  const checks = await openGate(FILES, { checks: 'sleep 60', limits: { check: '200ms' }, sandbox: false });
  expect(checks.baseline.unusable.text).toBe('No check and no test passes on the base: `sleep 60` timed out.');
});
