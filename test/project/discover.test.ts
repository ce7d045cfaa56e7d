import { discoverProject } from '../../src/project/discover.js';
import { makeRepo } from '../support/repo.js';

const manifest = (scripts, more = { dependencies: { a: '1' } }) => ({
  'package.json': JSON.stringify({ scripts, ...more }),
});
const JEST = manifest({ test: 'jest' });
const PYTEST = { 'tests/test_a.py': '' };

async function discover(files, settings) {
  const repo = makeRepo(files, { origin: false });
  const project = await discoverProject(repo.profile(settings), repo.base);
  return { ...project, checks: project.checks.map(({ run }) => run) };
}

test.each([
  ['npm with a lockfile', { ...JEST, 'package-lock.json': '' }, ['npm ci'], ['npm test']],
  ['npm without one', JEST, ['npm install --no-package-lock'], ['npm test']],
  ['a manifest with a BOM', { 'package.json': '\uFEFF{"scripts":{"test":"node t.js"}}' }, [], ['npm test']],
  ['a broken manifest', { 'package.json': '{' }, [], []],
  ['the placeholder test', manifest({ test: 'echo "Error: no test specified" && exit 1' }, {}), [], []],
  [
    'a watcher and a fixer',
    manifest({ test: 'vitest watch', 'test:ci': 'vitest run', lint: 'eslint --fix' }, {}),
    [],
    ['npm run test:ci'],
  ],
  [
    'a pnpm workspace',
    { ...manifest({}), 'pnpm-workspace.yaml': '', 'pnpm-lock.yaml': '' },
    ['pnpm install --frozen-lockfile'],
    ['pnpm -r --no-bail --if-present run test'],
  ],
  ['yarn 4', { ...JEST, 'yarn.lock': '', '.yarnrc.yml': '' }, ['yarn install --immutable'], ['yarn test']],
  ['bun', { ...JEST, 'bun.lock': '' }, ['bun install --frozen-lockfile'], ['bun run test']],
  ['verify.sh', { ...JEST, 'package-lock.json': '', 'verify.sh': '#!/bin/sh' }, ['npm ci'], ['./verify.sh']],
  [
    'uv',
    { ...PYTEST, 'pyproject.toml': '', 'uv.lock': '\nname = "pytest"\n' },
    ['uv sync --frozen --all-packages'],
    ['.venv/bin/python -m pytest'],
  ],
  [
    'pip',
    { ...PYTEST, 'pyproject.toml': '[project]\ndependencies = ["a>=1"]' },
    ['python3 -m venv .venv', ".venv/bin/python -m pip install 'a>=1' pytest"],
    ['.venv/bin/python -m pytest'],
  ],
  ['Python with nothing to install', { ...PYTEST, 'pytest.ini': '' }, [], ['python3 -m pytest']],
  ['a Makefile', { Makefile: 'lint:=x\ntest: all\n\ttrue\n' }, [], ['make test']],
  ['Cargo', { 'Cargo.toml': '', 'Cargo.lock': '' }, [], ['cargo test --workspace --locked --no-fail-fast']],
  ['Go', { 'go.mod': '', 'go.sum': '' }, ['go mod download'], ['go test -v ./...']],
])('%s is understood', async (_, files, setup, checks) => {
  expect(await discover(files)).toMatchObject({ setup, checks });
});

test('code that an install script generates is generated again for each commit', async () => {
  expect((await discover(manifest({ postinstall: 'prisma generate' }))).prepare).toEqual(['npm run postinstall']);
  expect((await discover(manifest({ postinstall: 'patch-package' }))).prepare).toEqual([]);
});

test('a workspace is built before its checks, unless Turborepo runs its tests', async () => {
  const prepareFor = async (test) =>
    (await discover(manifest({ test, build: 'turbo build' }, { workspaces: ['a'] }))).prepare;
  expect([await prepareFor('vitest'), await prepareFor('turbo test')]).toEqual([['npm run build'], []]);
});

test('settings win key by key', async () => {
  const files = manifest({ test: 'jest', generate: 'gen' }, { devDependencies: { prettier: '3' } });
  expect(await discover(files, { setup: false })).toMatchObject({
    setup: [],
    prepare: ['npm run generate'],
    format: [],
    checks: ['npm test'],
  });
});

test('a manifest that cannot be parsed is named, unless the checks do not depend on it', async () => {
  const broken = { 'package.json': '{', 'pyproject.toml': '[tool', ...PYTEST };
  expect((await discover(broken)).unread).toEqual(['package.json', 'pyproject.toml']);
  expect((await discover(broken, { checks: 'true' })).unread).toBeUndefined();
  expect((await discover({ 'setup.py': '', ...JEST })).unread).toBeUndefined();
});

test.each([
  ['Maven', { 'pom.xml': '' }, [], ['mvn -B -ntp test']],
  ["Maven's wrapper", { 'pom.xml': '', mvnw: '#!/bin/sh' }, ['./mvnw --version'], ['./mvnw -B -ntp test']],
  ['Gradle', { 'build.gradle.kts': '' }, [], ['gradle test --continue']],
  ['both Java builds', { 'pom.xml': '', 'build.gradle': '' }, [], ['mvn -B -ntp test']],
  [
    'Bundler and Rake',
    { Gemfile: '', Rakefile: '', 'test/test_a.rb': '' },
    ['bundle install'],
    ['bundle exec rake test'],
  ],
  ['RSpec', { Gemfile: '', 'spec/a_spec.rb': '' }, ['bundle install'], ['bundle exec rspec']],
  ['a Gemfile for the docs alone', { Gemfile: '', 'go.mod': '' }, [], ['go test -v ./...']],
  ['just', { justfile: 'lint:\n  true\ntest *args:\n  true\n' }, [], ['just lint', 'just test']],
  ['Bun with no script', { ...manifest({}, {}), 'bun.lock': '', 'a.test.ts': '' }, [], ['bun test']],
  [
    "tox's dependencies",
    {
      ...PYTEST,
      'setup.py': '',
      'dev.txt': '',
      'tox.ini':
        '[testenv]\nextras = cli\ndeps =\n  -r{toxinidir}/dev.txt\n  freezegun>=1  # clocks\n  py38: old\ncommands = pytest {posargs}\n',
    },
    ['python3 -m venv .venv', ".venv/bin/python -m pip install -r dev.txt -e '.[cli]' pytest 'freezegun>=1'"],
    ['.venv/bin/python -m pytest'],
  ],
  [
    "tox's own command, where no file looks like pytest's",
    { 'tox.ini': '[testenv]\ncommands = python runall.py {posargs:quick}\n' },
    [],
    ['python runall.py quick'],
  ],
  [
    'projects in subfolders, but not examples or members',
    {
      'web app/package.json': JSON.stringify({ scripts: { test: 'jest' }, dependencies: { a: '1' } }),
      'web app/a.test.js': '',
      'services/api/pom.xml': '',
      'services/api/core/pom.xml': '',
      'services/api/core/src/test/java/ATest.java': '',
      'examples/hello/pom.xml': '',
      'examples/hello/src/test/java/ATest.java': '',
      'untested/go.mod': '',
    },
    ["cd 'web app' && npm install --no-package-lock"],
    ["cd 'web app' && npm test", 'cd services/api && mvn -B -ntp test'],
  ],
  [
    "a subfolder that the root's Makefile tests",
    { Makefile: 'test:\n\tcd api && go test ./...\n', 'api/go.mod': '', 'api/go.sum': '', 'api/a_test.go': '' },
    ['cd api && go mod download'],
    ['make test'],
  ],
])('%s is found', async (_, files, setup, checks) => {
  expect(await discover(files)).toMatchObject({ setup, checks });
});

test("checks of the user's own get the setup of the subfolders that they run in, and no other", async () => {
  const files = {
    'a/go.mod': '',
    'a/go.sum': '',
    'a/a_test.go': '',
    'b/go.mod': '',
    'b/go.sum': '',
    'b/b_test.go': '',
  };
  expect((await discover(files, { checks: 'cd b && go test ./...' })).setup).toEqual(['cd b && go mod download']);
});
