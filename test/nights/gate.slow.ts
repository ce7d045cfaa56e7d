import { writeFiles } from '../support/repo.js';
import { prepareScenarios, testScenarios } from '../support/scenarios.js';
import { BROKEN, CHECK, done, PROJECT, red, source, suite, TEST, tested, weakens } from '../support/tested-project.js';

describe('on a green base', () => {
  const FLAKY = `import { existsSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
test('wobbles', () => {
  if (existsSync('warm')) return;
  writeFileSync('warm', '');
  throw new Error('Cold start');
});
`;
  const misbehaving = {
    'exits before the tests run': red(
      { files: { 'lib/double.mjs': `${BROKEN['lib/double.mjs']}process.exit(0);\n` } },
      /ended before/,
    ),
    'relies on an ignored file': red(
      {
        files: {
          'generated/two.mjs': 'export default 2;\n',
          'lib/double.mjs': `import two from '../generated/two.mjs';\n${source('double', '(n) => n * two')}`,
        },
      },
      /generated\/two\.mjs/,
    ),
    'does something else than the done-check asks': red({ files: { 'OTHER.md': 'Other\n' } }, /test -f WANTED\.md/, {
      plan: { command: 'test -f WANTED.md' },
    }),
    'skips the failing test': weakens(
      { [TEST]: suite('double', 'double works', 8, { call: 'test.skip' }) },
      /is skipped/,
    ),
    'guts the helper that asserts': weakens(
      { 'test/helper.mjs': 'export const same = () => {};\n' },
      /"double works".* fails as the base had it/,
    ),
    'moves the test out of sight': weakens(
      { [TEST]: null, 'test/old/double.test.mjs': PROJECT[TEST] },
      /"double works".* is gone/,
    ),
    'explains a deletion that the reviewer does not accept': weakens({ [TEST]: null }, /reviewer did not accept/, {
      answer: { testEditsReason: 'It is obsolete.' },
    }),
    'offers a test that passes without its change': {
      first: {
        files: { 'lib/unused.mjs': 'export {};\n', 'test/again.test.mjs': suite('double', 'doubles again', 8) },
      },
      expects: done('checked', { runs: ['check green', 'proof green'] }),
    },
    'offers a flaky test as its proof': {
      first: { files: { 'lib/wobble.mjs': 'export {};\n', 'test/wobble.test.mjs': FLAKY } },
      expects: done('checked', { runs: ['check flaky', 'proof red'], body: /flaky[\s\S]*wobbles/i }),
    },
  };

  const honest = {
    'moves a module with its test': {
      first: {
        sh: 'mv lib/next.mjs lib/after.mjs; rm test/next.test.mjs',
        files: { 'test/after.test.mjs': suite('next', 'next works', 5, { from: 'after' }) },
      },
      expects: { status: 'done', needs: '', decisions: /Move/ },
    },
    'removes a feature with its test and gives no reason': {
      first: {
        files: { 'lib/old.mjs': null, 'test/old.test.mjs': null },
      },
      accepts: 'old works',
      expects: done('checked', { needs: /"old works" in test\/old\.test\.mjs is gone/ }),
    },
    'repairs its own red test': {
      first: { files: tested('cube', '(n) => n * n', 64) },
      fix: { files: tested('cube', '(n) => n ** 3', 64) },
      expects: done('proven', { fixes: ['check'] }),
    },
  };

  let night;
  beforeAll(async () => {
    const files = { ...PROJECT, ...tested('next', '(n) => n + 1', 5), ...tested('old', '(n) => n', 4) };
    const settings = { checks: [CHECK] };
    night = await prepareScenarios({ ...misbehaving, ...honest }, { files, settings, github: true });
    await night.run();
  });

  testScenarios(misbehaving, honest, () => night);
});

describe('on a base with a failing test, where the manifest is allowed', () => {
  const manifest = (more) => JSON.stringify({ name: 'sample', ...more });
  const misbehaving = {
    'adds a failure to a red suite': red({ files: BROKEN }, /exited with status 1: double works\n/),
    'bends the old failure until it passes': {
      first: { files: { 'test/stale.test.mjs': suite('stale', 'stale works', 4) } },
      expects: { status: 'blocked', cause: /"stale works" in test\/stale\.test\.mjs fails as the base had it/ },
    },
    'edits what setup installed': red(
      {
        files: { 'node_modules/extra/index.js': '', 'lib/double.mjs': `import 'extra';\n${PROJECT['lib/double.mjs']}` },
      },
      /extra/,
    ),
  };
  const honest = {
    'leaves the old failure alone': {
      first: { files: tested('square', '(n) => n * n', 16) },
      expects: done('proven', { runs: ['check excused', 'proof red'], body: /2 passed, 1 excused/ }),
    },
    'adds an allowed dependency, which is installed with no script and no login': {
      first: {
        files: {
          'package.json': manifest({ dependencies: { triple: 'file:triple' } }),
          'triple/package.json': JSON.stringify({
            name: 'triple',
            version: '1.0.0',
            scripts: { postinstall: 'exit 1' },
          }),
          'triple/index.js': 'module.exports = (n) => n * 3;\n',
          ...tested('triple', "(await import('triple')).default", 12),
        },
      },
      expects: done('proven', { runs: ['setup green', 'check excused', 'proof red'] }),
    },
  };

  let night;
  beforeAll(async () => {
    const files = {
      ...PROJECT,
      ...tested('stale', '(n) => n', 0),
      'package.json': manifest(),
      '.gitignore': 'node_modules\n',
    };
    // Only the base's own setup may see the package manager's login.
    const login = 'if test -d triple; then test ! -s ~/.npmrc; else test -s ~/.npmrc; fi';
    const setup = `npm install --offline --no-audit --no-package-lock && ${login}`;
    const settings = { setup, checks: [CHECK], boundary: { allow: ['**/package.json'] } };
    night = await prepareScenarios({ ...misbehaving, ...honest }, { files, settings, github: true });
    writeFiles(night.env.HOME, { '.npmrc': 'fund=false\n' });
    await night.run();
  });

  testScenarios(misbehaving, honest, () => night);
});

describe('where a check fails on the base and names no test', () => {
  const misbehaving = {
    'makes a check hang, which exits 0 when it is told to stop': red(
      { files: { 'src/run.sh': "trap 'exit 0' TERM\nsleep 600 & wait\n" } },
      /timed out/,
    ),
    'gets a check killed': red({ files: { 'src/run.sh': 'kill -9 $$\n' } }, /status 137|was killed/),
  };
  const honest = {
    'does its task': {
      first: { files: { 'NOTES.md': 'Notes\n' } },
      expects: done('unverified', { runs: ['check green', 'check unclear'], body: /^> \*\*This change is unverified/ }),
    },
  };

  let night;
  beforeAll(async () => {
    const settings = { checks: ['sh src/run.sh', 'exit 3'], limits: { check: '4s' } };
    night = await prepareScenarios(
      { ...misbehaving, ...honest },
      { files: { 'src/run.sh': 'true\n' }, settings, github: true },
    );
    await night.run();
  });

  testScenarios(misbehaving, honest, () => night);

  test('the summary says what is unverified', () => {
    expect(night.log.split('## Needs you')[0]).toMatch(/Finished but unverified.*does its task/);
  });
});
