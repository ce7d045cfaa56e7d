import { join } from 'node:path';
import { knownFlaky } from '../../src/gate/flaky.js';
import { rehearse } from '../../src/gate/rehearse.js';
import { runRepro } from '../../src/gate/repro.js';
import { verdictOn } from '../../src/gate/stress/verdict.js';
import { tempDir } from '../support/repo.js';
import { ADDS, LIB, openGate, SAMPLE, suite } from './support.js';

const SETTINGS = { checks: ['node --test'], sandbox: false, limits: { stress: '10m' } };
const HALF = { 'half.mjs': 'export const half = (n) => n * 7;\n' };
const testOf = (module, body) =>
  `import assert from 'node:assert';\nimport * as fs from 'node:fs';\nimport { test } from 'node:test';\nimport { ${module} } from '../${module}.mjs';\n\ntest('${module} works', () => {\n  ${body}\n});\n`;
const IMPORT_ONLY = { ...HALF, 'test/half.test.mjs': testOf('half', "assert.equal(typeof half, 'function');") };

/** A statement that fails on the runs whose numbers, from 1, `fails` holds for. */
function failsOn(fails) {
  const file = JSON.stringify(join(tempDir(), 'runs'));
  return `const files = await import('node:fs'); files.appendFileSync(${file}, '.'); assert.ok(!(${fails})(files.statSync(${file}).size));`;
}
const wavering = (fails) => suite(`test('wavers', async () => {\n  ${failsOn(fails)}\n});`);

describe('proof', () => {
  let gate;
  beforeAll(async () => {
    gate = await openGate(SAMPLE, SETTINGS);
  });

  test.each([[undefined], ['node --test test/half.test.mjs']])(
    'a test that only imports the code is none, also as the done-check %s',
    async (command) => {
      const { receipt, handBack, untested } = await gate.prove(IMPORT_ONLY, { command });
      expect(receipt).toMatchObject({
        evidence: 'checked',
        reason: expect.stringContaining('did not notice any of 2'),
      });
      expect(handBack).toBe(true);
      expect(untested).toContainEqual({ file: 'half.mjs', line: 1, change: 'changed `*` to `/` in `n * 7`' });
    },
  );

  test('an old test that notices a mutant does not make up for that', async () => {
    const changes = { ...IMPORT_ONLY, 'lib.mjs': LIB.replace('a + b', 'b + a') };
    const { receipt } = await gate.prove(changes);
    expect(receipt).toMatchObject({ evidence: 'checked', mutants: { caught: 1 } });
  });

  test('a done-check that runs no test still proves, and the receipt says that it is alone', async () => {
    const { receipt } = await gate.prove(IMPORT_ONLY, { command: 'test -f half.mjs' });
    expect(receipt).toMatchObject({ evidence: 'proven', reason: expect.stringContaining('done-check alone') });
    expect(receipt.notVerified).toEqual([expect.stringContaining('did not notice')]);
  });

  test('a good test is proof, and the branch that it never enters is untested', async () => {
    const { receipt, untested, handBack } = await gate.prove({
      'sign.mjs': 'export function sign(n) {\n  if (isNaN(n)) {\n    return n * n;\n  }\n  return n + n;\n}\n',
      'test/sign.test.mjs': testOf('sign', 'assert.equal(sign(3), 6);'),
    });
    expect(receipt).toMatchObject({
      evidence: 'proven',
      provenBy: ['sign works'],
      mutants: { caught: 2, survived: 1 },
    });
    expect(receipt.runs.at(-1)).toMatchObject({ role: 'proof', command: 'node --test', only: ['test/sign.test.mjs'] });
    expect(untested).toEqual([{ file: 'sign.mjs', line: 3, change: 'changed `*` to `/` in `n * n`' }]);
    expect(handBack).toBeUndefined();
  });

  test('a test that only calls the code is none, although a mutant makes that throw', async () => {
    const { receipt } = await gate.prove({
      'half.mjs': 'export function half(n) {\n  if (isNaN(n)) throw new Error();\n  return n * n;\n}\n',
      'test/half.test.mjs': testOf('half', 'half(4);'),
    });
    expect(receipt).toMatchObject({ evidence: 'checked', mutants: { caught: 1, survived: 2 } });
  });

  test('a mutant that breaks loading counts for nothing', async () => {
    const { receipt } = await gate.prove({
      'half.mjs': 'if (!globalThis.process) missing();\nexport const half = (n) => n * 7;\n',
      'test/half.test.mjs': IMPORT_ONLY['test/half.test.mjs'],
    });
    expect(receipt).toMatchObject({ evidence: 'checked', mutants: { caught: 0 } });
  });

  test('a test that fails on the base by luck is found out, and handed back', async () => {
    // The checks and the narrowed run come first, then the base, then the repeats.
    const text = wavering('(run) => run > 2 && run % 2 === 1');
    const onBase = text.replace(
      'const files',
      "assert.match((await import('node:fs')).readFileSync('lib.mjs', 'utf8'), /Adds/); const files",
    );
    const result = await gate.prove({ 'lib.mjs': `// Adds.\n${LIB}`, 'test/new.test.mjs': onBase });
    expect(result).toMatchObject({ handBack: true, receipt: { evidence: 'checked', flaky: ['wavers'] } });
    expect(await knownFlaky(gate.profile)).toEqual([]);
  });

  test('a test that only trips over its own leftovers is not flaky', async () => {
    const body = "fs.mkdirSync('made');";
    const result = await gate.prove({ 'made.mjs': 'export let made;\n', 'test/made.test.mjs': testOf('made', body) });
    expect(result).toMatchObject({ flaky: [], receipt: { evidence: 'proven' } });
  });

  test.each([
    [
      { command: 'node r.mjs', files: { 'r.mjs': "import { add } from './lib.mjs'; process.exit(add(1, 1) - 2);" } },
      'passed',
      '',
    ],
    [{ command: 'node -e \'JSON.parse("{")\'' }, 'failed', 'SyntaxError'],
    [{ command: 'no-such-program' }, 'broken', 'not found'],
    [{ command: 'node missing.mjs' }, 'broken', 'did not build or load'],
    [{ command: 'node r.mjs', files: { 'r.mjs': 'not ( code' } }, 'broken', 'did not build or load'],
    [{ command: 'node --test', files: { 'lib.mjs': '' } }, 'broken', 'would replace lib.mjs'],
    [{ command: 'test "[redacted]" = x' }, 'broken', 'looks like a secret'],
    [{ command: "node -e \"require('assert').doesNotThrow(() => require('./gone'))\"" }, 'failed', 'AssertionError'],
    [{ command: 'false', files: { '../r.mjs': '' } }, 'broken', 'no path of a file within'],
    [{ command: 'false', files: { 'lib.mjs/r': '' } }, 'broken', 'in the way'],
  ])('the repro %j is %s', async (repro, result, words) => {
    const request = { ...gate.propose({ 'NOTES.md': JSON.stringify(repro) }), repro, again: false };
    expect(await runRepro(gate.profile, request)).toEqual({ result, detail: expect.stringContaining(words) });
  });
});

test('in another language hunks are reverted, and one that only takes a name away counts for nothing', async () => {
  const files = { 'lib.sh': 'one() { echo 1; }\n', 'test/run.sh': '. ./lib.sh\n' };
  const gate = await openGate(files, { checks: ['bash -e test/run.sh'], sandbox: false });
  const lib = { 'lib.sh': 'one() { echo 1; }\ntwo() { echo 2; }\n' };
  const good = await gate.prove({ ...lib, 'test/run.sh': '. ./lib.sh\ntest "$(two)" = 2\n' });
  expect(good.receipt).toMatchObject({ evidence: 'proven', mutants: undefined });
  const idle = await gate.prove({ 'two.sh': 'two() { echo 3; }\n', 'test/run.sh': '. ./lib.sh\n. ./two.sh\n' });
  expect(idle.receipt).toMatchObject({ evidence: 'checked', mutants: { survived: 1 } });
});

test('an old flaky test blames no one in the gate or the rehearsal, and is remembered', async () => {
  // It passes in the baseline, fails three times for the first task, and from the sixth run on always.
  const files = { ...SAMPLE, 'test/old.test.mjs': wavering('(run) => run !== 1 && run !== 5') };
  const gate = await openGate(files, SETTINGS);
  expect(await gate.attempt({ 'a.txt': 'a' })).toMatchObject({ green: true, receipt: { evidence: 'checked' } });
  expect(await knownFlaky(gate.profile)).toEqual(['wavers']);

  const second = gate.propose({ 'b.txt': 'b' });
  const tasks = [{ number: 1, head: second.commit }];
  const rehearsed = await rehearse(gate.profile, { ...second, id: 'rehearsal', tasks });
  expect(rehearsed.result).not.toBe('trouble');
  const broken = await gate.attempt({ 'lib.mjs': LIB.replace('+', '-'), 'test/lib.test.mjs': suite(ADDS) });
  expect(broken.failure.symptom).toMatch(/: adds$/);
});

test('on a red baseline a repro that runs the suite passes once its own test does', async () => {
  const gate = await openGate(
    { ...SAMPLE, 'test/old.test.mjs': suite("test('is red', () => assert.fail());") },
    SETTINGS,
  );
  const request = (again) => ({
    ...gate.propose({ 'NOTES.md': `${again}` }),
    repro: { command: 'node --test' },
    again,
  });
  expect(await runRepro(gate.profile, request(false))).toMatchObject({ result: 'broken' });
  expect(await runRepro(gate.profile, request(true))).toMatchObject({ result: 'passed' });
});

describe('the verdict objects', () => {
  const results = { commands: [], tried: [], untried: 0, ownFlaky: [], oldFlaky: new Set(['old']), proves: () => true };
  const mutant = { file: 'a.js', line: 1, change: 'x' };
  test.each([
    ['when only an old flaky test failed on the base', { failedOnBase: ['old'] }, /some of the time/],
    ['when no mutant ran to its end', { tried: [{ mutant, result: 'void', by: [], unrun: true }] }, /time ran out/],
    [
      'when only the rest of the suite noticed',
      { tried: [{ mutant, result: 'failed', by: ['far'], asserted: true, byOthers: true }] },
      /did not notice/,
    ],
  ])('%s', (_, changes, words) => {
    expect(verdictOn({ ...results, ...changes }).objection).toMatch(words);
  });
});

describe('where a failure keeps later tests from running, and those that pass are not named', () => {
  const unit = (body) =>
    `import unittest\nimport lib\n\nclass Test(unittest.TestCase):\n    def test_it(self):\n        ${body}\n`;
  const files = {
    '.gitignore': '__pycache__\n',
    'lib.py': 'LIMIT = 1\n\nOTHER = 1\n',
    'all.py': "import unittest\nunittest.main(None, argv=['', 'discover', '-s', 'tests', '-t', '.'], failfast=True)\n",
    'tests/__init__.py': '',
    'tests/test_z.py': unit('self.assertTrue(lib.LIMIT)'),
  };

  test.each([
    ['self.assertEqual(lib.LIMIT, 2)', 'proven'],
    ['{2: 0}[lib.LIMIT]', 'checked'],
  ])('a test of `%s` ends %s', async (body, evidence) => {
    const gate = await openGate(files, { ...SETTINGS, checks: ['python3 all.py'] });
    const { receipt } = await gate.prove({ 'lib.py': 'LIMIT = 2\n\nOTHER = 2\n', 'tests/test_a.py': unit(body) });
    expect(receipt.evidence).toBe(evidence);
  });
});

test('a test file that does not load notices nothing, also where an assertion of the code stops it', async () => {
  // It prints what Vitest does.
  const runner = `import { readdirSync } from 'node:fs';
let passed = 0;
for (const file of readdirSync('test'))
  await import('./test/'.concat(file)).then(() => passed++, (error) => {
    console.log(' FAIL  test/%s [ test/%s ]\\n%s', file, file, error.name);
    process.exitCode = 1;
  });
console.log(' Test Files  2 passed (2)\\n      Tests  %d passed (%d)', passed * 3, passed * 3);
`;
  const gate = await openGate({ 'all.mjs': runner, 'test/a.test.mjs': '' }, { ...SETTINGS, checks: ['node all.mjs'] });
  const { receipt } = await gate.prove({
    'half.mjs': "import assert from 'node:assert';\nassert(1 < 2);\nexport const half = (n) => n * 7;\n",
    'test/half.test.mjs': "import '../half.mjs';\n",
  });
  expect(receipt).toMatchObject({ evidence: 'checked', reason: expect.stringContaining('did not notice') });
});
