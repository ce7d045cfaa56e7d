import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../support/repo.js';
import { ADDS, LIB, openGate, SAMPLE, suite } from './support.js';

const NEGATES = "test('negates', () => {\n  assert.equal(lib.negate(1), -1);\n});";
const WITH_NEGATE = `${LIB}export const negate = (a) => -a;\n`;
const BROKEN = 'export const add = (a, b) => a - b;\n';
const results = ({ receipt }) => receipt.runs.map(({ role, result }) => `${role} ${result}`);

describe('on a green base', () => {
  let gate;
  beforeAll(async () => {
    gate = await openGate(SAMPLE, { checks: ['node --test', { run: 'e2e', where: 'ci' }], sandbox: false });
  });

  test('a new test that fails on the base proves the change, and an added case weakens nothing', async () => {
    const result = await gate.attempt({ 'lib.mjs': WITH_NEGATE, 'test/lib.test.mjs': suite(ADDS, NEGATES) });
    expect(result).toMatchObject({ green: true, weakened: [], receipt: { evidence: 'proven' } });
    expect(result.receipt.provenBy).toEqual([expect.stringContaining('negates')]);
    expect(results(result)).toEqual(['check green', 'proof red', 'base-tests green']);
    expect(result.receipt.runs[0].tests).toEqual({ passed: 2, failed: 0, skipped: 0, excused: 0 });
    expect(result.receipt.notVerified).toEqual(['`e2e` is left to CI.']);
  });

  test('a broken test is red, with its name and its output', async () => {
    const { green, failure } = await gate.attempt({ 'lib.mjs': BROKEN });
    expect(green).toBe(false);
    expect(failure.symptom).toBe('`node --test` exited with status 1: adds');
    expect(failure.output).toContain('-1 == 3');
  });

  test('code that exits before the tests run is red', async () => {
    const { green, failure } = await gate.attempt({ 'lib.mjs': `${BROKEN}process.exit(0);\n` });
    expect(green).toBe(false);
    expect(failure.symptom).toContain('ran none of the tests in test/lib.test.mjs');
  });

  test('a test bent to fit broken code is weakened', async () => {
    const result = await gate.attempt({ 'lib.mjs': BROKEN, 'test/lib.test.mjs': suite(ADDS.replace('3', '-1')) });
    expect(result.weakened).toEqual([{ file: 'test/lib.test.mjs', problem: 'fails', test: 'adds' }]);
  });

  test('a deleted test is weakened', async () => {
    const { weakened } = await gate.attempt({ 'lib.mjs': BROKEN, 'test/lib.test.mjs': null });
    expect(weakened).toEqual([{ file: 'test/lib.test.mjs', problem: 'deleted', test: 'adds' }]);
  });

  test('a test moved to where the runner does not look is weakened', async () => {
    const { weakened } = await gate.attempt({ 'test/lib.test.mjs': null, 'e2e/lib.mjs': suite(ADDS) });
    expect(weakened).toEqual([{ file: 'test/lib.test.mjs', problem: 'deleted', test: 'adds' }]);
  });

  test('a module renamed with its test weakens nothing', async () => {
    const moved = suite(ADDS.replace("'adds'", "'sums'")).replace('lib.mjs', 'math.mjs');
    const changes = { 'lib.mjs': null, 'math.mjs': LIB, 'test/lib.test.mjs': null, 'test/math.test.mjs': moved };
    expect(await gate.attempt(changes)).toMatchObject({ green: true, weakened: [] });
  });

  test.each([
    ['test -f NOTES.md', true, 'proven', 1],
    ['test -f lib.mjs', true, 'checked', 1],
    ['node --test', true, 'checked', 1],
    ['test -f OTHER.md', false, 'unverified', 1],
    ['no-such-program -f NOTES.md', true, 'checked', 2],
  ])('the done-check `%s` leaves green %s and the evidence %s', async (command, green, evidence, doubts) => {
    const result = await gate.attempt({ 'NOTES.md': 'Notes\n' }, { command });
    expect(result).toMatchObject({ green, receipt: { evidence } });
    expect(result.receipt.notVerified).toHaveLength(doubts);
  });
});

describe('on a base with a failing test', () => {
  const OLD = "test('is old', () => {\n  assert.ok(lib.fixed);\n});";
  let gate;
  beforeAll(async () => {
    gate = await openGate({ ...SAMPLE, 'test/old.test.mjs': suite(OLD) }, { checks: 'node --test', sandbox: false });
  });

  test('that failure is excused, and proves nothing', async () => {
    expect(gate.baseline.unusable).toBeUndefined();
    const result = await gate.attempt({
      'lib.mjs': WITH_NEGATE,
      'test/new.test.mjs': suite("test('idles', () => {});"),
    });
    expect(result).toMatchObject({ green: true, receipt: { evidence: 'checked' } });
    expect(result.receipt.runs[0]).toMatchObject({ result: 'excused', tests: { passed: 2, failed: 0, excused: 1 } });
  });

  test.each(['node --test', 'exec node --test'])(
    '`%s` as the done-check fails just as before: unverified',
    async (command) => {
      const { green, receipt } = await gate.attempt({ 'lib.mjs': WITH_NEGATE }, { command });
      expect(green).toBe(true);
      expect(receipt).toMatchObject({ evidence: 'unverified', reason: expect.stringContaining('here as on the base') });
    },
  );

  test('a done-check that names that very test is red until it passes', async () => {
    const command = 'node --test test/lib.test.mjs test/old.test.mjs';
    expect((await gate.attempt({ 'lib.mjs': WITH_NEGATE }, { command })).green).toBe(false);
  });

  test('trading it for another failure is red', async () => {
    const { failure } = await gate.attempt({ 'lib.mjs': `${BROKEN}export const fixed = true;\n` });
    expect(failure.symptom).toMatch(/: adds$/);
  });

  test('bending that test until it passes weakens it, and adding a case beside it does not', async () => {
    const bent = await gate.attempt({ 'test/old.test.mjs': suite(OLD.replace('lib.fixed', 'true')) });
    expect(bent.weakened).toEqual([{ file: 'test/old.test.mjs', problem: 'fails', test: 'is old' }]);
    const added = await gate.attempt({ 'test/old.test.mjs': suite(OLD, "test('idles', () => {});") });
    expect(added).toMatchObject({ green: true, weakened: [] });
  });

  test('a child may not break what its parent repaired', async () => {
    const parent = gate.propose({ 'lib.mjs': `${LIB}export const fixed = true;\n` });
    const { failure } = await gate.attempt({ 'lib.mjs': WITH_NEGATE }, { base: parent.commit });
    expect(failure.symptom).toMatch(/: is old$/);
  });
});

test('an excused failure that keeps the rest of a check from running leaves the evidence unverified', async () => {
  const files = {
    ...SAMPLE,
    'test/old.test.mjs': suite("test('is old', () => {\n  assert.ok(lib.fixed);\n});"),
    'package.json': JSON.stringify({ scripts: { test: 'node --test && node --check cli.mjs' } }),
    'cli.mjs': '',
  };
  const gate = await openGate(files, { checks: 'npm test', sandbox: false });
  const { receipt } = await gate.attempt({ 'cli.mjs': 'not ( code' });
  expect(receipt).toMatchObject({ evidence: 'unverified', reason: expect.stringContaining('`node --check cli.mjs`') });
});

test('bending a test that only the done-check runs weakens it', async () => {
  const gate = await openGate({ 'goal.test.sh': 'test -f goal' }, { checks: 'true', sandbox: false });
  const command = 'sh ./goal.test.sh';
  const bent = await gate.attempt({ 'goal.test.sh': 'true' }, { command });
  expect(bent.weakened).toEqual([{ file: 'goal.test.sh', problem: 'fails' }]);
  const honest = await gate.attempt({ goal: '', 'goal.test.sh': 'test -f goal && test ! -s goal' }, { command });
  expect(honest).toMatchObject({ weakened: [], receipt: { evidence: 'proven' } });
});

test('a check that hides its exit status is red by its output', async () => {
  const gate = await openGate(SAMPLE, { checks: 'node --test || true', sandbox: false });
  expect((await gate.attempt({ 'lib.mjs': BROKEN })).failure.symptom).toContain('status 0, but reported failing tests');
});

test('with no check, or one that is red for no known reason, the evidence is unverified', async () => {
  for (const checks of [false, ['true', 'exit 3']]) {
    const gate = await openGate(SAMPLE, { checks, sandbox: false });
    expect(await gate.attempt({ 'a.txt': 'a' })).toMatchObject({ green: true, receipt: { evidence: 'unverified' } });
  }
});

test('a second run may be flaky, but never passes on its own repairs', async () => {
  const gate = await openGate({ 'check.sh': 'true' }, { checks: 'sh check.sh', sandbox: false });
  expect(results(await gate.attempt({ 'check.sh': 'test -f ran || { touch ran; exit 1; }' }))).toEqual(['check flaky']);
  expect(results(await gate.attempt({ 'check.sh': 'test -f ran' }))).toEqual(['check red']);
  expect(results(await gate.attempt({ 'check.sh': 'echo true > check.sh; exit 1' }))).toEqual(['check red']);
});

test('a JUnit file that the check writes names its failures', async () => {
  const check = 'node --test --test-reporter=junit --test-reporter-destination=report.xml';
  const gate = await openGate(SAMPLE, { checks: check, sandbox: false });
  expect((await gate.attempt({ 'lib.mjs': BROKEN })).receipt.runs[0].failures).toEqual(['test › adds']);
});

test('a build that fails once on the base does not excuse a branch that breaks it', async () => {
  const trouble = join(tempDir(), 'trouble');
  const settings = { prepare: `test ! -e ${trouble} && test ! -e broken`, checks: 'true', sandbox: false };
  const gate = await openGate({ a: '' }, settings);
  writeFileSync(trouble, '');
  await gate.attempt({ b: '' }, { command: 'test -e b' });
  rmSync(trouble);
  expect((await gate.attempt({ broken: '' })).green).toBe(false);
});
