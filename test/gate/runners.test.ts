import { openBase } from '../../src/boundary/base.js';
import { adjust } from '../../src/gate/runners/adjust.js';
import { makeRepo } from '../support/repo.js';
import { openGate } from './support.js';

const manifest = (scripts) => JSON.stringify({ scripts });
const repo = makeRepo(
  {
    'package.json': manifest({
      test: 'tsc && npm run unit',
      unit: 'mocha',
      piped: 'mocha | cat',
      early: 'mocha && tsc',
      rust: 'cargo test -- --nocapture',
      all: 'pnpm --color -r run test',
    }),
    '.mocharc.json': '{"bail": true}',
    'web/package.json': manifest({ test: 'vitest run' }),
    Makefile: 'test:\n\tpytest -x\n',
  },
  { origin: false },
);
const adjusted = async (command) =>
  adjust(await openBase(repo.profile(), repo.base), command, { folder: '/out', second: false });

test.each([
  ['npm run unit', '-- --no-bail'],
  ['npm test', '-- -- --no-bail'],
  ['pnpm unit', '--no-bail'],
  ['yarn jest a', '--bail=0 --json --outputFile=/out/1.jest'],
  ['node --expose-gc node_modules/jest/bin/jest.js --json', '--bail=0'],
  ['cd web && pnpm test', '--reporter=default --reporter=json --outputFile.json=/out/1.vitest'],
  [
    '. .venv/bin/activate && python -m pytest -x',
    '--maxfail=0 --continue-on-collection-errors --junitxml=/out/1.pytest',
  ],
  ['coverage run -m pytest -m slow --junitxml=a.xml', '--maxfail=0 --continue-on-collection-errors'],
  ['go test -race ./...', '-v'],
  ['./gradlew test', '--continue'],
])('`%s` is run with `%s`', async (command, options) => {
  expect((await adjusted(command)).command).toBe(`${command} ${options}`);
});

test.each([
  ['cargo test -- --nocapture 2>&1 | tee log', 'cargo test --no-fail-fast -- --nocapture 2>&1 | tee log'],
  ['vitest --bail 1 --reporter=dot', 'vitest   --reporter=dot'],
  ['go test ./a && go test ./b # both', 'go test ./a -v && go test ./b -v # both'],
])('`%s` is run as `%s`', async (command, run) => {
  expect((await adjusted(command)).command).toBe(run);
});

test('no option is parted from its value', async () => {
  expect((await adjusted('cargo nextest run --max-fail all')).command).toContain('--max-fail all');
  expect((await adjusted('mocha --bail false')).command).not.toContain('false');
});

test.each([
  'npm run piped',
  'npm run early',
  'npm run rust',
  'yarn test',
  'npm exec jest',
  'jest --listTests',
  './scripts/jest',
  "eval 'go test ./...'",
  'cargo test --no-fail-fast',
  'mvn -B test',
  'pnpm all',
  'run-p --race serve unit',
])('`%s` is left as it is written', async (command) => {
  const { command: run, env } = await adjusted(command);
  expect([run, env]).toEqual([command, {}]);
});

test.each([
  ['make test', { PYTEST_ADDOPTS: '--maxfail=0 --continue-on-collection-errors --junitxml=/out/1.pytest' }],
  ['nx run-many -t test', { NX_SKIP_NX_CACHE: 'true' }],
])('`%s` is reached through variables', async (command, env) => {
  expect(await adjusted(command)).toMatchObject({ command, env });
});

test('a change is proven behind an old failure at which Jest would stop, with no result in its output', async () => {
  const modules = new URL('../../node_modules', import.meta.url).pathname;
  const check = `node ${modules}/jest/bin/jest.js -i --bail --no-watchman > /dev/null 2>&1`;
  const gate = await openGate(
    {
      'package.json': '{"jest": {"transform": {}}}',
      'lib.js': 'module.exports = 1;\n',
      'a.test.js': `// Jest runs the largest file first.${' '.repeat(99)}\ntest('old', () => expect(1).toBe(2));\n`,
      'b.test.js': "test('loads', () => void require('./lib.js'));\n",
    },
    { setup: [], checks: [{ run: check }], sandbox: { read: [modules] } },
  );
  const { receipt } = await gate.attempt({
    'lib.js': 'module.exports = 2;\n',
    'c.test.js': "test('is two', () => expect(require('./lib.js')).toBe(2));\n",
  });
  expect(receipt).toMatchObject({ evidence: 'proven', provenBy: ['c.test.js › is two'] });
  expect(receipt.runs[0]).toMatchObject({ command: check, result: 'excused', tests: { passed: 2, excused: 1 } });
});
