import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { openBase } from '../../src/boundary/base.js';
import { narrow } from '../../src/gate/runners/narrow.js';
import { unreachedIn } from '../../src/gate/unreached.js';
import { workOf } from '../../src/project/ci/work.js';
import { splitCommand } from '../../src/project/split.js';
import { prepareNight, serviceEnv } from '../support/night.js';
import { makeRepo, tempDir } from '../support/repo.js';
import { ADDS, LIB, openGate, SAMPLE, suite } from './support.js';

const manifest = (scripts) => JSON.stringify({ scripts });
const ci = (...steps) => ({
  '.github/workflows/ci.yml': stringify({
    on: 'pull_request',
    jobs: { a: { 'runs-on': 'ubuntu-latest', steps: steps.map((run) => ({ run })) } },
  }),
});
const OLD_FAILURE = { 'test/old.test.mjs': suite("test('old', () => assert.fail());") };
const DOUBLES = "test('doubles', () => {\n  assert.equal(lib.double(2), 4);\n});";
const FEATURE = { 'lib.mjs': `${LIB}export const double = (n) => 2 * n;\n`, 'test/lib.test.mjs': suite(ADDS, DOUBLES) };
const NO_TODO = 'grep -L TODO lib.mjs | grep -q .';

test("CI's commands that pass on the base judge each task, and the others are named in its receipt", async () => {
  const gate = await openGate({
    ...SAMPLE,
    'package.json': manifest({ test: 'node --test', lint: 'echo old style; exit 1', tidy: NO_TODO }),
    'stamp.sh': '#!/bin/sh\necho 1 >> lib.mjs\n',
    ...ci('npm run lint', 'npm test', 'npm run tidy', 'no-such-linter .', './stamp.sh'),
  });
  expect(gate.baseline.outlook).toEqual({ evidence: 'proven', text: expect.stringContaining('1 test passes') });
  expect(readFileSync(gate.baseline.givenUp[0].log, 'utf8')).toContain('old style');
  expect((await gate.attempt(FEATURE)).receipt).toMatchObject({
    evidence: 'proven',
    notVerified: [
      '`npm run lint` is left to CI, since it fails on the base here.',
      '`no-such-linter .` is left to CI, since a program that it needs is not installed.',
      '`./stamp.sh` is left to CI, since it rewrites files.',
    ],
  });
  expect((await gate.attempt({ 'lib.mjs': `${LIB}// TODO\n` })).failure.symptom).toContain('npm run tidy');
});

test('a script that stops at an old failure is run in its steps, so the later ones still count', async () => {
  const gate = await openGate({
    ...SAMPLE,
    ...OLD_FAILURE,
    'package.json': manifest({ test: 'node --test && npm run tidy', tidy: NO_TODO }),
  });
  expect(gate.project.checks.map(({ run }) => run)).toEqual(['node --test', 'npm run tidy']);
  expect((await gate.attempt(FEATURE)).receipt.evidence).toBe('proven');
  expect((await gate.attempt({ 'lib.mjs': `${LIB}// TODO\n` })).green).toBe(false);
});

test.each([
  ['as it is', {}, ['export HOME="$TMPDIR"; npm test']],
  ['in its steps', { posttest: 'exit 1' }, ['export HOME="$TMPDIR"; sh wrap.sh']],
])('a script that makes a folder of a new name in the home gets a home of its own, %s', async (_, more, checks) => {
  const gate = await openGate({
    ...SAMPLE,
    'package.json': manifest({ test: 'sh wrap.sh', ...more }),
    'wrap.sh': 'set -e\nmktemp -d "$HOME/.wrap-XXXXXX"\nnode --test\n',
    ...ci('npm test'),
  });
  expect(gate.project.checks.filter(({ where }) => where !== 'ci').map(({ run }) => run)).toEqual(checks);
  expect(gate.baseline.denials).toEqual([]);
  expect((await gate.attempt(FEATURE)).receipt.evidence).toBe('proven');
  expect((await gate.attempt({ 'lib.mjs': LIB.replace('+', '-') })).green).toBe(false);
});

test('narrowed tests and the done-check get that home too', async () => {
  const writes = "import { mkdtempSync } from 'node:fs';\nmkdtempSync(process.env.HOME.concat('/.cache-'));\n";
  const gate = await openGate({
    ...SAMPLE,
    'lib.mjs': writes + LIB,
    'package.json': manifest({ test: 'node --test' }),
  });
  const changes = { ...FEATURE, 'lib.mjs': writes + FEATURE['lib.mjs'] };
  const { green, receipt } = await gate.attempt(changes, { command: 'node --test test/lib.test.mjs' });
  expect([green, receipt.evidence, receipt.notVerified]).toEqual([true, 'proven', []]);
  expect(receipt.runs).toContainEqual(expect.objectContaining({ role: 'proof', only: ['test/lib.test.mjs'] }));
});

test('no check is left to CI for failing after a build that the sandbox refused', async () => {
  const outside = tempDir();
  writeFileSync(join(outside, 'data'), '');
  const gate = await openGate(SAMPLE, { prepare: `cp ${outside}/data built`, checks: ['node --test', 'cat built'] });
  expect(gate.baseline.outlook).toMatchObject({ evidence: 'unverified', cure: expect.stringContaining('`prepare`') });
  expect(gate.baseline.outlook.checks).toBeUndefined();
});

test('with no CI to leave it to, a step that fails on the base keeps tasks unverified', async () => {
  const gate = await openGate({
    ...SAMPLE,
    'package.json': manifest({ test: 'node --test && npm run tidy', tidy: 'exit 1' }),
  });
  expect(gate.baseline.outlook).toMatchObject({
    evidence: 'unverified',
    checks: ['node --test', { run: 'npm run tidy', where: 'ci' }],
  });
});

test("tests that only CI runs take nothing from the user's own checks, but without those the work is unverified", async () => {
  const files = { ...SAMPLE, 'package.json': manifest({ lint: 'true' }), ...ci('docker compose run tests') };
  const own = await openGate(files, { checks: 'node --test' });
  expect((await own.attempt(FEATURE)).receipt.evidence).toBe('proven');
  const found = await openGate(files);
  expect(found.baseline.outlook.evidence).toBe('unverified');
  expect((await found.attempt(FEATURE)).receipt.evidence).toBe('unverified');
});

describe("an install that fails is made as CI's is", () => {
  const packageOf = (name, more) => JSON.stringify({ name, version: '1.0.0', ...more });
  const project = (dependencies) => ({
    ...SAMPLE,
    '.gitignore': 'node_modules\n',
    '.npmrc': 'install-links=true\n',
    'package.json': packageOf('app', { scripts: { test: 'node --test' }, dependencies }),
    'vendor/host/package.json': packageOf('host'),
    'vendor/plugin/package.json': packageOf('plugin', { peerDependencies: { host: '^2' } }),
  });
  const outdatedLock = JSON.stringify({ lockfileVersion: 3, packages: { '': { name: 'app' } } });

  test.each([
    [
      'with its options',
      {
        ...project({ host: 'file:vendor/host', plugin: 'file:vendor/plugin' }),
        ...ci('npm i --legacy-peer-deps', 'npm test'),
      },
      'npm install --no-package-lock --legacy-peer-deps',
    ],
    [
      'without holding to the lockfile',
      { ...project({ host: 'file:vendor/host' }), 'package-lock.json': outdatedLock, ...ci('npm install', 'npm test') },
      'npm install --no-save',
    ],
  ])('%s', async (_, files, setup) => {
    const gate = await openGate(files);
    expect([gate.baseline.unusable, gate.project.setup]).toEqual([undefined, [setup]]);
    expect((await gate.attempt(FEATURE)).receipt.evidence).toBe('proven');
  });
});

test('a lesser project that cannot be set up is done without, and changes to it are unverified', async () => {
  const within = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
  const broken = JSON.stringify({ scripts: { test: 'node --test', preinstall: 'exit 1' }, workspaces: [] });
  const files = {
    ...within('big', { ...SAMPLE, 'more.mjs': '', 'package.json': manifest({ test: 'node --test' }) }),
    ...within('small', { ...SAMPLE, 'package.json': broken }),
  };
  const gate = await openGate(files);
  expect(gate.baseline.outlook.text).toContain('The tests of Node in small/ are left to CI');
  expect((await gate.attempt(within('big', FEATURE))).receipt.evidence).toBe('proven');
  expect((await gate.attempt(within('small', FEATURE))).receipt).toMatchObject({
    evidence: 'unverified',
    reason: expect.stringContaining('small/lib.mjs is changed, and its tests do not run here'),
  });
  expect((await openGate({ ...files, 'small/a.mjs': '', 'small/b.mjs': '' })).baseline.unusable.text).toContain(
    'Setup failed',
  );
});

test('doctor and start end on the cure for unverified, which works, and tests run in no hidden folder', async () => {
  const env = serviceEnv();
  // As by default.
  env.NIGHTSHIFT_HOME = join(env.HOME, '.state');
  const night = await prepareNight({
    env,
    todo: ['Add a thing'],
    files: {
      ...SAMPLE,
      ...OLD_FAILURE,
      'test/place.test.mjs': suite("test('is visible', () => assert.doesNotMatch(process.cwd(), /\\/\\./));"),
    },
    settings: { checks: ['node --test && test -f lib.mjs && grep -q add lib.mjs', 'echo untidy; exit 3'] },
  });
  const { stdout } = await night.cli('doctor');
  const [, log] = /\| untidy\n +Log: (.*)/.exec(stdout);
  expect(readFileSync(log, 'utf8')).toContain('untidy');
  expect(stdout).not.toContain('is visible');
  const block = parse(stdout.split(/^Put this in nightshift\.yaml.*/m)[1]);

  await night.start();
  const lastLine = night.output.trimEnd().split('\n').at(-1);
  expect(lastLine).toMatch(/^Tonight's tasks will be unverified: .*checks: \[/);
  expect(parse(lastLine.slice(lastLine.lastIndexOf('checks: ')))).toEqual(block);
  await night.closed();
  expect(night.task(1).evidence).toBe('unverified');
  expect(existsSync(`${night.repo}.nightshift/_gate`)).toBe(false);

  night.configure(block);
  expect((await night.cli('doctor')).stdout).toMatch(
    /\nok +Tonight's tasks can be proven: 2 tests pass on the base\.$/,
  );
});

test('a suite in which no test passes verifies nothing, although the linter passes', async () => {
  const files = { 'lib.mjs': LIB, 'test/lib.test.mjs': "import 'needs-a-newer-node';\n" };
  const gate = await openGate(files, { checks: ['true', 'node --test'], sandbox: false });
  expect(gate.baseline.outlook).toMatchObject({
    evidence: 'unverified',
    text: expect.stringContaining('no test passes'),
  });
  expect((await gate.attempt({ 'a.txt': 'a' })).receipt.evidence).toBe('unverified');
});

test("the scripts that pnpm runs by a pattern are the check's steps", async () => {
  const scripts = { test: 'pnpm run "/^test:.*/"', 'test:lint': 'eslint .', 'test:spec': 'vitest run', other: 'tsc' };
  const repo = makeRepo({ 'package.json': manifest(scripts), 'a.test.js': '' }, { origin: false });
  const files = await openBase(repo.profile(), repo.base);
  expect(await splitCommand(files, 'pnpm test')).toEqual(['pnpm run test:lint', 'pnpm run test:spec']);
  expect(await unreachedIn(files, 'pnpm test')).toContain('the rest of');
  expect((await workOf(files, ['pnpm test'])).map(({ line }) => line)).toEqual(['eslint .', 'vitest run']);
  expect((await narrow(files, 'pnpm test', ['a.test.js'])).command).toContain('vitest run');
});

test("doctor's one block cures both a refusal of the sandbox and a check that is broken", async () => {
  const outside = tempDir();
  writeFileSync(join(outside, 'data'), '');
  const checks = ['node --test', `cat ${outside}/data`, 'echo untidy; exit 3'];
  const night = await prepareNight({ todo: ['Add a thing'], files: SAMPLE, settings: { checks } });
  const [, block, ...more] = (await night.cli('doctor')).stdout.split(/^Put this in nightshift\.yaml.*/m);
  expect([parse(block).checks, more]).toEqual([[checks[0], checks[1], { run: checks[2], where: 'ci' }], []]);
  night.configure(parse(block));
  expect((await night.cli('doctor')).stdout).toMatch(/\nok +Tonight's tasks can be proven/);
});
