import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { runBaseline } from '../../src/gate/baseline.js';
import { removeCopies } from '../../src/gate/tidy.js';
import { verify } from '../../src/gate/verify.js';
import { repoDir } from '../../src/home/paths.js';
import { listJobs } from '../../src/jobs/list.js';
import { discoverProject } from '../../src/project/discover.js';
import { footprintOf } from '../../src/project/footprint.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';
import { ADDS, LIB, openGate, SAMPLE, suite } from './support.js';

const tap = (second) => `echo TAP version 13; echo ok 1 - first; ${second}; echo 1..2`;

/** A project whose check does what a file outside it says, as a check may depend on the date. */
async function openNights(behaviour, settings = {}, files = {}) {
  const outside = tempDir();
  const behave = (script) => writeFileSync(join(outside, 'behaviour'), script);
  behave(behaviour);
  const written = { sandbox: false, checks: `echo >> ${outside}/runs; . ${outside}/behaviour`, ...settings };
  const gate = await openGate({ a: '', '.gitignore': '.env\nnode_modules\nout\n', ...files }, written);
  let count = 0;
  const night = async ({ settings = {}, env = {}, ...request } = {}) => {
    const fresh = gate.profileWith({ ...written, ...settings });
    const profile = { ...fresh, nightId: `night${++count}`, env: { ...fresh.env, ...env } };
    const found = await discoverProject(profile, gate.base);
    const { project, ...baseline } = await runBaseline(profile, {
      id: 'baseline',
      project: found,
      commit: gate.base,
      ...request,
    });
    const attempt = (changes, more) => verify(profile, gate.propose(changes, { project, baseline, ...more }));
    return { profile, baseline, attempt, jobs: (await listJobs(profile, '')).length };
  };
  return { ...gate, night, behave, runs: () => readFileSync(join(outside, 'runs'), 'utf8').length };
}

describe('a later baseline on the same commit', () => {
  test('runs nothing, and a task that passes costs one run of the checks', async () => {
    const build = { setup: 'mkdir node_modules; touch node_modules/a', prepare: 'mkdir out; cp a out' };
    const project = await openNights('test -f node_modules/a && test -f out/a', build);
    const { jobs, baseline, attempt } = await project.night();
    expect([jobs, baseline.runs.map(({ result }) => result)]).toEqual([0, ['green', 'green']]);
    expect((await attempt({ b: '' })).green).toBe(true);
    expect(project.runs()).toBe(2);
  });

  test('runs again when anything that its commands are given has changed', async () => {
    const project = await openNights('true', { copy: '.env' });
    const bin = tempDir();
    const env = { PATH: `${bin}${delimiter}${project.profile.env.PATH}` };
    const runs = async (change) => (await project.night(change)).jobs;
    expect([await runs({ env }), await runs({ env })]).toEqual([1, 0]);
    writeFileSync(join(bin, 'new-program'), '');
    expect(await runs({ env })).toBe(1);
    expect([await runs({ env: { TZ: 'Asia/Tokyo' } }), await runs({ env: { NOT_PASSED: '1' } })]).toEqual([1, 0]);
    expect(await runs({ settings: { env: { A: '1' } } })).toBe(1);
    expect(await runs({ settings: { parallel: 2 } })).toBe(0);
    writeFiles(project.repo, { '.env': 'A=1' });
    expect(await runs()).toBe(1);
    project.git('tag', 'v1');
    expect(await runs()).toBe(1);
  });

  test.each([
    ['was cut off', `${tap('echo ok 2 - second')}; kill -9 $$`],
    ['lost the network', `${tap('echo not ok 2 - second')}; echo getaddrinfo EAI_AGAIN; exit 1`],
    ['failed and named no test', 'exit 1'],
  ])('runs again if the last one %s', async (_, behaviour) => {
    const project = await openNights(behaviour);
    project.behave('true');
    expect((await project.night()).baseline.runs).toMatchObject([{ result: 'green' }]);
  });

  test('is not reused once `doctor` has seen it fail', async () => {
    const project = await openNights('true');
    project.behave('exit 1');
    expect((await project.night({ afresh: true })).baseline.unusable).toBeDefined();
    expect((await project.night()).baseline.unusable).toBeDefined();
  });

  test('blames no task for a test that has begun to fail on the base', async () => {
    const project = await openNights(tap('echo ok 2 - second'));
    project.behave(`${tap('echo not ok 2 - second')}; exit 1`);
    const { jobs, attempt } = await project.night();
    expect(jobs).toBe(0);
    expect((await attempt({ b: '' })).receipt.runs).toMatchObject([{ result: 'excused' }]);
  });

  test('blames no task for a build that has begun to fail on the base', async () => {
    const broken = join(tempDir(), 'broken');
    const project = await openNights('true', { prepare: `test ! -e ${broken}` });
    writeFileSync(broken, '');
    const { attempt } = await project.night();
    expect(await attempt({ b: '' })).toMatchObject({ failure: undefined, receipt: { evidence: 'unverified' } });
  });

  test('still runs the checks after a build that has begun to fail on the base', async () => {
    const broken = join(tempDir(), 'broken');
    const project = await openNights('test ! -f b', { prepare: `test ! -e ${broken}` });
    writeFileSync(broken, '');
    const { attempt } = await project.night();
    expect((await attempt({ b: '' })).green).toBe(false);
  });

  test("tries a command of CI's again that failed by chance", async () => {
    const broken = join(tempDir(), 'broken');
    writeFileSync(broken, '');
    const project = await openNights(
      'true',
      { checks: undefined },
      {
        'package.json': JSON.stringify({ scripts: { test: 'true', 'check:docs': `test ! -e ${broken}` } }),
        '.github/workflows/ci.yml':
          'on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm test\n      - run: npm run check:docs\n',
      },
    );
    const commands = ({ runs }) => runs.map(({ command }) => command);
    expect(commands(project.baseline)).not.toContain('npm run check:docs');
    rmSync(broken);
    expect(commands((await project.night()).baseline)).toContain('npm run check:docs');
  });

  test.each([
    ['make', 'make lint', { Makefile: 'lint:\n\tno-such-linter\n' }],
    ['Python', 'python3 -m no_such_linter', {}],
  ])("runs nothing where %s lacks the program of one of CI's commands", async (_, command, files) => {
    const project = await openNights(
      'true',
      { checks: undefined },
      {
        ...files,
        'package.json': JSON.stringify({ scripts: { test: 'true' } }),
        '.github/workflows/ci.yml': `on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm test\n      - run: ${command}\n`,
      },
    );
    expect(project.project.checks).toContainEqual(
      expect.objectContaining({ run: command, why: 'a program that it needs is not installed' }),
    );
    expect((await project.night()).jobs).toBe(0);
  });

  test('excuses no task for a test that has stopped failing on the base', async () => {
    const project = await openNights(`${tap('echo not ok 2 - second')}; exit 1`);
    project.behave(`${tap('test -f b && printf "not "; echo ok 2 - second')}; test ! -f b`);
    const { jobs, attempt } = await project.night();
    expect(jobs).toBe(0);
    expect((await attempt({ b: '' })).receipt.runs).toMatchObject([{ result: 'red', failures: ['second'] }]);
  });
});

test('a night leaves one copy of the dependencies, although `prepare` ran beside them', async () => {
  const build = { setup: 'mkdir node_modules; touch node_modules/dep', prepare: 'mkdir out; cp a out' };
  const project = await openNights('true', build, { 'package.json': '{}' });
  const started = Date.now();
  const { profile, attempt } = await project.night({ settings: { env: { OTHER: '1' } } });
  await attempt({ b: '' });
  await removeCopies(profile, started);
  const left = readdirSync(repoDir(profile), { recursive: true });
  expect(left.filter((path) => path.endsWith('node_modules/dep'))).toHaveLength(1);
  expect((await project.night({ settings: { env: { OTHER: '1' } } })).jobs).toBe(0);
});

describe("a task's commit", () => {
  const FILES = { 'src/a': 'old', 'src/b': '', generated: 'old', '.gitignore': 'out\nnode_modules\n' };
  const BUILD = 'mkdir -p out; cp src/* out; cp src/a node_modules/own; pwd > out/where; echo built-now';
  const SETUP = 'mkdir -p node_modules; touch node_modules/dep';
  const buildsOf = async ({ profile }, id) =>
    (await listJobs(profile, id)).filter(({ stdout }) => readFileSync(stdout, 'utf8').includes('built-now')).length;
  const INSPECT = `grep new out/a && grep new node_modules/own && test ! -e out/b && test "$(cat out/where)" = "$PWD" &&
    test out/a -nt src/a && echo spoilt | tee out/a node_modules/own`;

  test.each([
    ['prepare', { setup: SETUP, prepare: `${BUILD}; cp src/a generated` }, 'grep new generated'],
    ['setup', { setup: [SETUP, BUILD] }, 'true'],
    [
      'a setup that changes the date of its source',
      { setup: [SETUP, `touch -t 202101010000 src/a; ${BUILD}`] },
      'true',
    ],
  ])('is built by %s once, and each check gets that build untouched', async (_, build, more) => {
    const gate = await openGate(FILES, { ...build, checks: 'test ! -f check.sh || sh check.sh' });
    const changes = { 'src/a': 'new', 'src/b': null, 'check.sh': `${INSPECT} && ${more}` };
    const request = gate.propose(changes, { command: 'sh check.sh' });
    const { green, receipt } = await verify(gate.profile, request);
    expect([green, receipt.notVerified]).toEqual([true, []]);
    expect(await buildsOf(gate, `${request.id}.build`)).toBe(1);
    expect([await buildsOf(gate, `${request.id}.checks`), await buildsOf(gate, `${request.id}.done.`)]).toEqual([0, 0]);
  });

  test.each([
    ['compiles its path in', { prepare: `printf '\\0%s' "$PWD" > where; echo built-now` }],
    ['may fill a database', { prepare: 'echo built-now', services: { up: 'true' } }],
  ])('is built in each checkout where the build %s', async (_, settings) => {
    const gate = await openGate(FILES, { ...settings, checks: 'true' });
    const request = gate.propose({ 'src/a': 'new' });
    expect((await verify(gate.profile, request)).green).toBe(true);
    expect(await buildsOf(gate, `${request.id}.checks`)).toBe(1);
  });

  test('that only adds a test runs the whole suite once', async () => {
    const gate = await openGate(
      { ...SAMPLE, 'test/other.test.mjs': suite(ADDS) },
      { checks: 'node --test', sandbox: false },
    );
    const doubles = "test('doubles', () => {\n  assert.equal(lib.double(2), 4);\n});";
    const { receipt, weakened } = await gate.attempt({
      'lib.mjs': `${LIB}export const double = (n) => n * 2;\n`,
      'test/lib.test.mjs': suite(ADDS, doubles),
    });
    expect([receipt.evidence, weakened]).toEqual(['proven', []]);
    expect(receipt.runs.map(({ role, only }) => [role, only])).toEqual([
      ['check', undefined],
      ['proof', ['test/lib.test.mjs']],
      ['base-tests', ['test/lib.test.mjs']],
    ]);
  });

  test('that edits tests which no other file uses runs only their old versions', async () => {
    const files = { ...SAMPLE, 'test/other.test.mjs': suite(ADDS) };
    const gate = await openGate(files, { checks: 'node --test', sandbox: false });
    const { receipt } = await gate.attempt({ 'test/lib.test.mjs': suite(ADDS.replace('(1, 2)', '(2, 1)')) });
    expect(receipt.runs.filter(({ role }) => role === 'base-tests')).toMatchObject([{ only: ['test/lib.test.mjs'] }]);
  });

  describe('that changes what a test expects', () => {
    const limits = (limit) => `test('limits', () => {\n  assert.equal(lib.LIMIT, ${limit});\n});`;
    const files = { 'lib.mjs': `${LIB}export const LIMIT = 1;\n`, 'test/other.test.mjs': suite(ADDS) };
    const oldRuns = ({ runs }) => runs.filter(({ role }) => role === 'base-tests');

    test.each([
      ['edits', suite(limits(2)), 'fails'],
      ['deletes', null, 'deleted'],
    ])('and %s it, runs only the old version of its file', async (_, text, problem) => {
      const gate = await openGate(
        { ...files, 'test/limit.test.mjs': suite(limits(1)) },
        { checks: 'node --test', sandbox: false },
      );
      const { receipt, weakened } = await gate.attempt({
        'lib.mjs': `${LIB}export const LIMIT = 2;\n`,
        'test/limit.test.mjs': text,
      });
      expect(weakened).toMatchObject([{ file: 'test/limit.test.mjs', problem }]);
      expect(oldRuns(receipt)).toMatchObject([{ result: 'red', only: ['test/limit.test.mjs'], failures: ['limits'] }]);
    });

    test('is not excused by an old failure of the same name in another file', async () => {
      const gate = await openGate(
        { ...files, 'test/limit.test.mjs': suite(limits(1)), 'test/old.test.mjs': suite(limits(9)) },
        { checks: 'node --test', sandbox: false },
      );
      const { weakened } = await gate.attempt({
        'lib.mjs': `${LIB}export const LIMIT = 2;\n`,
        'test/limit.test.mjs': suite(limits(2)),
      });
      expect(weakened).toMatchObject([{ test: 'limits', problem: 'fails' }]);
    });

    test('is not blamed for an old test that fails only when its file runs alone', async () => {
      const needsSetup = "test('is set up', () => {\n  assert.ok(process.env.SET_UP);\n});";
      const gate = await openGate(
        { ...files, 'test/limit.test.mjs': suite(needsSetup, ADDS) },
        { checks: 'export SET_UP=1; node --test', sandbox: false },
      );
      const { receipt, weakened } = await gate.attempt({
        'test/limit.test.mjs': suite(needsSetup, ADDS.replace('(1, 2)', '(2, 1)')),
      });
      expect(weakened).toEqual([]);
      expect(oldRuns(receipt).map(({ result, only }) => [result, only])).toEqual([['green', undefined]]);
    });
  });

  test('that adds a test, and a line to a helper of other files, has all old tests run', async () => {
    const helper = (line) => `export function same(a, b) {\n${line}  assert.equal(a, b);\n}`;
    const other = "import { same } from './lib.test.mjs';\ntest('limits', () => {\n  same(lib.LIMIT, 1);\n});";
    const files = {
      'lib.mjs': `${LIB}export const LIMIT = 1;\n`,
      'test/lib.test.mjs': suite(helper(''), ADDS),
      'test/other.test.mjs': suite(other),
    };
    const gate = await openGate(files, { checks: 'node --test', sandbox: false });
    const { weakened } = await gate.attempt({
      'lib.mjs': `${LIB}export const LIMIT = 2;\n`,
      'test/lib.test.mjs': suite(helper('  return;\n'), ADDS, ADDS.replace('adds', 'adds again')),
    });
    expect(weakened).toMatchObject([{ test: 'limits', problem: 'fails' }]);
  });
});

test('a footprint holds what was written, removed, or moved into the place of a folder of the same names', async () => {
  const dir = tempDir();
  writeFiles(dir, { 'deps/a/index': 'a', 'deps/b/index': 'b', 'deps/c/index': 'c', 'deps/c/same': '', same: '' });
  const [footprint] = await footprintOf(makeRepo({ a: '' }).profile(), 'build', [dir], async () => {
    await new Promise((resolve) => setTimeout(resolve, 20));
    rmSync(join(dir, 'deps/a'), { recursive: true });
    renameSync(join(dir, 'deps/b'), join(dir, 'deps/a'));
    mkdirSync(join(dir, 'empty'));
    writeFiles(dir, { 'deps/c/index': 'C' });
  });
  expect(footprint).toEqual({ written: ['deps/a', 'deps/c/index', 'empty'], removed: ['deps/b'] });
});
