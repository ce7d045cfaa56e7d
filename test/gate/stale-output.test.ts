import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writePrompt } from '../../src/agents/prompt.js';
import { runBaseline } from '../../src/gate/baseline.js';
import { rehearse } from '../../src/gate/rehearse.js';
import { verify } from '../../src/gate/verify.js';
import { preparedPaths, prepareWorktree } from '../../src/project/prepare-worktree.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { openGate } from './support.js';

const FILES = {
  'src/a': 'good',
  'src/b': 'good',
  'notes/todo': '',
  'check.sh': 'grep good out/a; grep good out/b',
  '.gitignore': 'out\nnode_modules\n.venv\n',
};
const BUILD = 'mkdir -p out; cp src/* out';
const open = (settings, files) =>
  openGate({ ...FILES, ...files }, { checks: 'sh -e check.sh', sandbox: false, ...settings });

/** A command that notes each of its runs. */
function counted(command) {
  const log = join(tempDir(), 'runs');
  return { command: `echo >> ${log}; ${command}`, runs: () => readFileSync(log, 'utf8').length };
}

function worktreeOf(gate, commit) {
  const dir = join(tempDir(), 'worktree');
  gate.git('worktree', 'add', '--detach', dir, commit);
  return dir;
}

describe.each(['setup', 'prepare'])('with a build in %s', (key) => {
  let gate;
  beforeAll(async () => {
    gate = await open({ [key]: BUILD });
  });

  test.each([
    ['an edited source', { 'src/a': 'bad' }],
    ['a deleted source', { 'src/b': null }],
    ['a renamed source', { 'src/b': null, 'src/c': 'good' }],
  ])('%s is not hidden by what the base built', async (_, changes) => {
    expect((await gate.attempt(changes)).failure?.symptom).toMatch(/^`sh -e check.sh` exited/);
  });

  test("a new source is built for the branch, and not for the proof's run on the base", async () => {
    const { receipt } = await gate.attempt({ 'src/new': '' }, { command: 'test -f out/new' });
    expect(receipt.evidence).toBe('proven');
  });

  test('a worktree on another commit holds the output of that commit', async () => {
    const { commit } = gate.propose({ 'src/a': 'newer', 'src/b': null });
    const dir = worktreeOf(gate, commit);
    writeFiles(dir, { 'mine.txt': '' });
    expect(await prepareWorktree(gate.profile, { id: 't9.work', project: gate.project, dir, commit })).toEqual({});
    expect([readFileSync(join(dir, 'out/a'), 'utf8'), existsSync(join(dir, 'out/b'))]).toEqual(['newer', false]);
    expect(await preparedPaths(gate.profile)).toEqual(['out']);
  });

  test('an agent is told what to run after its edits', async () => {
    const task = { number: 1, title: 'Edit', body: '' };
    const lists = { allowed: [], checks: [], taskFiles: [], attempts: [], units: [] };
    const prompt = await writePrompt(gate.profile, {
      step: 'implement',
      reason: 'start',
      task,
      base: gate.base,
      ...lists,
    });
    expect(prompt).toContain(BUILD);
  });

  test("a later night's baseline does not pass on an earlier night's output", async () => {
    const request = { ...gate.propose({ 'src/a': 'bad' }), id: 'baseline' };
    const { runs } = await runBaseline({ ...gate.profile, nightId: 'later' }, request);
    expect(runs.at(-1).result).toBe('red');
  });
});

test('setup runs again only from the first command that read a changed file', async () => {
  const [download, build] = [counted('echo data > data.bin'), counted(`${BUILD}; cp data.bin out`)];
  const gate = await open({ setup: [download.command, build.command, 'cp out/a last'] });
  expect((await gate.attempt({ 'notes/todo': 'more', 'notes/new': '' })).green).toBe(true);
  expect([download.runs(), build.runs()]).toEqual([1, 1]);
  const changes = { 'src/a': 'good again', 'check.sh': 'grep again last; grep data out/data.bin' };
  expect((await gate.attempt(changes)).failure).toBeUndefined();
  expect([download.runs(), build.runs()]).toEqual([1, 2]);
});

test('two commands that write to one folder run again together', async () => {
  const gate = await open({ setup: ['mkdir out; echo good > out/b', 'cp src/a out'] });
  expect((await gate.attempt({ 'src/a': 'good again' })).failure).toBeUndefined();
  expect((await gate.attempt({ 'src/a': 'bad' })).green).toBe(false);
});

test("what `prepare` writes in a worktree, outside its known output, is not left for the task's commit", async () => {
  const gate = await open({ prepare: `${BUILD}; if test -e src/c; then echo x > notes/todo; touch stray; fi` });
  const { commit } = gate.propose({ 'src/c': '' });
  const dir = worktreeOf(gate, commit);
  writeFiles(dir, { 'src/a': 'mine' });
  await prepareWorktree(gate.profile, { id: 't1.work', project: gate.project, dir, commit });
  expect(gate.git('-C', dir, 'status', '--porcelain')).toBe(' M src/a');
  expect(await preparedPaths(gate.profile)).toEqual(['out']);
});

test('a build that breaks is red, with its output', async () => {
  const gate = await open({ setup: `grep -q good src/a || { echo no build; exit 3; }; ${BUILD}` });
  expect((await gate.attempt({ 'src/a': 'bad' })).failure).toMatchObject({
    symptom: expect.stringContaining('exited with status 3'),
    output: expect.stringContaining('no build'),
  });
});

test('a done-check that a broken build kept from running is red, also where there is no other check', async () => {
  const gate = await open({ prepare: 'grep good src/a', checks: false });
  const result = await gate.attempt({ 'src/a': 'bad' }, { command: 'true' });
  expect(result.failure?.symptom).toBe('`grep good src/a` exited with status 1.');
});

test('a setup that takes itself for done, or cannot run twice, starts from nothing', async () => {
  const install = 'mkdir node_modules && cat src/* > node_modules/own';
  for (const setup of [`test -d node_modules || { ${install}; }`, install]) {
    const gate = await open({ setup }, { 'check.sh': 'grep -x goodgood node_modules/own' });
    expect((await gate.attempt({ 'src/a': 'bad' })).failure?.symptom).toContain('check.sh');
    expect((await gate.attempt({ 'src/b': null })).failure?.symptom).toContain('check.sh');
  }
});

test("a setup that takes its sources from git's objects builds each commit's", async () => {
  const gate = await open({ setup: 'sh build.sh' }, { 'build.sh': 'mkdir out; git archive HEAD:src | tar -x -C out' });
  expect((await gate.attempt({ 'src/a': 'bad' })).failure?.symptom).toContain('check.sh');
  expect((await gate.attempt({ 'src/a': 'good again' })).failure).toBeUndefined();
});

test('a build that asks git for its version does not depend on every file', async () => {
  const build = counted(`git describe --always --dirty; ${BUILD}`);
  const gate = await open({ setup: build.command });
  await gate.attempt({ 'notes/todo': 'more' });
  expect(build.runs()).toBe(1);
});

test('a rehearsal builds the merged sources, also on a base that has moved since the baseline', async () => {
  const gate = await open({ setup: BUILD, checks: ['true', 'sh -e check.sh'] });
  const { commit: head } = gate.propose({ 'src/a': 'bad' });
  const request = { project: gate.project, baseline: gate.baseline, tasks: [{ number: 1, head }] };
  const outcome = await rehearse(gate.profile, { ...request, id: 'one', base: gate.base });
  expect(outcome).toMatchObject({ result: 'trouble', trouble: { task: 1, kind: 'checks' } });
  const { commit: moved } = gate.propose({ 'src/b': 'good again' });
  const onMoved = { base: moved, baseline: { ...gate.baseline, commit: moved } };
  expect((await gate.attempt({ 'check.sh': 'grep again out/b' }, onMoved)).failure).toBeUndefined();
});

test("old tests that no longer build on the branch's code count as weakened", async () => {
  const files = { 'test/a.test.sh': 'grep -x good src/a' };
  const gate = await open({ prepare: 'sh test/a.test.sh', checks: 'echo test' }, files);
  const { weakened } = await gate.attempt({ 'src/a': 'other', 'test/a.test.sh': 'grep -x other src/a' });
  expect(weakened).toMatchObject([{ file: 'test/a.test.sh', problem: 'fails' }]);
});

test("npm's install scripts and copied file: packages follow the commit, and other packages stay", async () => {
  const scripts = { postinstall: 'mkdir -p out && cp src/* out' };
  const manifest = { name: 'app', scripts, dependencies: { own: 'file:own' } };
  const lock = {
    lockfileVersion: 3,
    packages: { '': manifest, 'node_modules/own': { version: '1.0.0', resolved: 'file:own' } },
  };
  const files = {
    'package.json': JSON.stringify(manifest),
    'package-lock.json': JSON.stringify(lock),
    '.npmrc': 'install-links=true\naudit=false\noffline=true\n',
    'own/package.json': '{"name":"own","version":"1.0.0"}',
    'own/index.js': 'good',
  };
  const setup = 'npm ci && { test -e node_modules/.first || echo "$NIGHTSHIFT_SLOT" > node_modules/.first; }';
  const gate = await open({ setup, sandbox: {} }, files);
  const check = 'grep new out/a; test ! -e out/b; grep new node_modules/own/index.js; grep -x 0 node_modules/.first';
  const request = gate.propose({ 'src/a': 'new', 'src/b': null, 'own/index.js': 'new', 'check.sh': check });
  expect((await verify(gate.profile, request)).failure).toBeUndefined();
});

test("without a setup, Python imports the checkout's package before an installed one", async () => {
  const files = { 'pyproject.toml': '', 'src/json5x/__init__.py': '' };
  const gate = await open({ setup: false, checks: 'python3 -S -c "import json5x"' }, files);
  expect(gate.baseline.runs).toMatchObject([{ result: 'green' }]);
});

test("a `src` that is itself the package does not shadow Python's own modules", async () => {
  const files = { 'pyproject.toml': '', 'src/__init__.py': '', 'src/json.py': '' };
  const gate = await open({ setup: false, checks: 'python3 -c "import src.json; from json import dumps"' }, files);
  expect(gate.baseline.runs).toMatchObject([{ result: 'green' }]);
});
