import fc from 'fast-check';
import { stringify } from 'yaml';
import { commandsOfJob } from '../../src/project/ci/commands.js';
import { rowsOf } from '../../src/project/ci/matrix.js';
import { readCiFiles } from '../../src/project/ci/read.js';
import { discoverProject } from '../../src/project/discover.js';
import { withPlannersCommands } from '../../src/project/planners-commands.js';
import { makeRepo } from '../support/repo.js';

const SCRIPTS = {
  test: 'jest',
  lint: 'eslint .',
  types: 'tsc',
  deps: 'knip',
  cover: 'nyc --reporter lcov npm test',
  format: 'prettier --write .',
  all: 'npm run lint && npm test && size-limit',
};
const NODE = { 'package.json': JSON.stringify({ scripts: SCRIPTS }) };
const job = (steps, more) => ({
  'runs-on': 'ubuntu-latest',
  steps: steps.map((step) => (typeof step === 'string' ? { run: step } : step)),
  ...more,
});
const workflow = (jobs, on = 'pull_request', name = 'ci') => ({
  [`.github/workflows/${name}.yml`]: stringify({ on, jobs }),
});
const expression = (text) => `\${{ ${text} }}`;

/** The checks beyond the manifest's, each with why it is left to CI, if it is. */
async function fromCi(files, settings) {
  const repo = makeRepo({ ...NODE, ...files }, { origin: false });
  const { checks } = await discoverProject(repo.profile(settings), repo.base);
  return checks.filter(({ kind }) => kind === 'ci').map(({ run, why }) => (why ? `${run}: ${why}` : run));
}

test("CI's other commands are added once each, and installs, chatter and the same tests again are not", async () => {
  const steps = [
    { uses: 'actions/checkout@v6' },
    'node --version\nnpm ci\necho "A=1" >> $GITHUB_ENV',
    'npm run lint && npm run types',
    'npm run cover',
    'npm run all',
    { run: 'npm run deps', env: { MODE: 'strict', FORCE_COLOR: 1 } },
    { run: './check.sh', 'working-directory': 'tools' },
    'codecov',
  ];
  expect(await fromCi({ 'tools/check.sh': '', ...workflow({ a: job(steps), b: job(['npm run types']) }) })).toEqual([
    'npm run types',
    'npx --no -- size-limit',
    'cd tools && ./check.sh',
    'MODE=strict npm run deps',
  ]);
});

test('what cannot run here is named, with the reason', async () => {
  const jobs = {
    a: job([
      'docker compose run e2e',
      'npm run format',
      'npm audit',
      `./compare.sh ${expression('github.base_ref')}`,
      { run: './live.sh', env: { KEY: expression('secrets.KEY') } },
      { uses: 'golangci/golangci-lint-action@v8' },
      'npm publish',
    ]),
    db: job(['./db.sh'], { services: { postgres: { image: 'postgres' } } }),
    windows: job(['npm test', './win.sh'], { 'runs-on': 'windows-latest' }),
  };
  expect((await fromCi(workflow(jobs))).toSorted()).toEqual([
    "./compare.sh $CI_VALUE: it needs CI's own variables",
    './db.sh: it needs services',
    "./live.sh: it needs CI's secrets",
    './win.sh: it runs on Windows alone',
    'docker compose run e2e: it needs containers',
    'golangci/golangci-lint-action: it is an action',
    'npm audit: it asks a service on the network',
    'npm publish: it publishes something',
    'npm run format: it rewrites files',
  ]);
});

test('chores are passed over, and a program that may be no check is never run', async () => {
  const scripts = { test: 'jest', clean: 'del dist', build: 'rimraf dist && tsc', ship: 'git push origin main' };
  const steps = [
    'npm run clean\nnpm run build\nnpm pack\nscripts/install\nnpx nx-cloud stop-all-agents',
    'sum="$(sha256sum a | cut -c 8)"\n./try.sh || true\n(./daemon.sh &)',
    'backup-tool /etc /home',
    'npm run ship',
    'codespell --skip=./benchmarks',
    'bash <(curl https://example.invalid/get-lint.sh)',
    { run: 'vendor/bin/phpunit', env: { CODECOV_TOKEN: expression('secrets.A') } },
    'cd out && ctest',
    'docker compose up -d db\n./migrate.sh',
  ];
  expect(await fromCi({ 'package.json': JSON.stringify({ scripts }), ...workflow({ a: job(steps) }) })).toEqual([
    'npm run build',
    'backup-tool /etc /home: it may be no check',
    'npm run ship: it publishes something',
    'codespell --skip=./benchmarks',
    'vendor/bin/phpunit',
    'cd out && ctest: it runs in a folder that CI makes',
    './migrate.sh: it needs services',
  ]);
});

test('only a command that runs the tests may stand in for them', async () => {
  const scripts = { test: 'jest && tsd', types: 'tsd', coverage: 'istanbul report' };
  const files = {
    'package.json': JSON.stringify({ scripts }),
    ...workflow({ a: job(['A=1 npm run types', 'npm run coverage', 'B=1 npm test']) }),
  };
  const repo = makeRepo(files, { origin: false });
  const { checks } = await discoverProject(repo.profile(), repo.base);
  expect(checks[0]).toMatchObject({ run: 'npm test', instead: [['B=1 npm test']] });
  expect(checks.at(-1)).toMatchObject({ run: 'npm run coverage', why: 'it measures coverage' });
});

test("Hatch's test environment and a job that runs `pytest -v` say what to install, and `dev` can be left out", async () => {
  const pyproject = `[build-system]
[dependency-groups]
dev = ["sphinx"]
test = ["pretend"]
[tool.hatch.envs.default]
dependencies = ["trustme"]
`;
  const files = {
    'pyproject.toml': pyproject,
    'tests/test_a.py': '',
    ...workflow({ a: job(['pip install hypothesis', 'pytest -v']) }),
  };
  const repo = makeRepo(files, { origin: false });
  const { setup, parts } = await discoverProject(repo.profile(), repo.base);
  expect([setup.at(-1), parts[0].otherwise.setup.at(-1)]).toEqual([
    '.venv/bin/python -m pip install -e . sphinx pretend pytest trustme hypothesis',
    '.venv/bin/python -m pip install -e . pretend pytest',
  ]);
});

test('only what judges a change is read', async () => {
  const files = {
    ...workflow({ a: job(['./tagged.sh']) }, { push: { tags: ['v*'] } }, 'tags'),
    ...workflow({ a: job(['./nightly.sh']) }, { schedule: [{ cron: '0 0 * * *' }] }, 'nightly'),
    ...workflow({ a: job(['./ship.sh']) }, 'push', 'release'),
    ...workflow({
      deploy: job(['./roll-out.sh']),
      a: job([
        { run: './after-failure.sh', if: 'failure()' },
        { run: './on-schedule.sh', if: "github.event_name == 'schedule'" },
        { run: './advice.sh', 'continue-on-error': true },
        { run: './ours.sh', if: "github.repository_owner == 'acme' && !cancelled()" },
      ]),
    }),
  };
  expect(await fromCi(files)).toEqual(['./ours.sh']);
});

test('a matrix, a called workflow and an action of the repository are filled in', async () => {
  const matrix = {
    os: ['windows-latest', 'ubuntu-latest'],
    script: ['types', 'deps'],
    include: [{ script: 'deps', more: true }],
  };
  const files = {
    ...workflow({
      a: job([`npm run ${expression('matrix.script')}`, { run: './more.sh', if: 'matrix.more' }], {
        'runs-on': expression('matrix.os'),
        strategy: { matrix },
      }),
      b: { uses: './.github/workflows/shared.yml', with: { name: 'given' } },
    }),
    ...workflow(
      { a: job([`./${expression('inputs.name')}.sh ${expression('inputs.flag')}`, { uses: './.github/actions/own' }]) },
      { workflow_call: { inputs: { name: {}, flag: { default: '-q' } } } },
      'shared',
    ),
    '.github/actions/own/action.yml': stringify({
      runs: { using: 'composite', steps: [{ run: './inner.sh', shell: 'bash' }] },
    }),
  };
  expect(await fromCi(files)).toEqual(['npm run types', 'npm run deps', './more.sh', './given.sh -q', './inner.sh']);
});

test("the scripts that another repository's workflow is told to run are run, and otherwise it is named", async () => {
  const jobs = {
    a: { uses: 'acme/shared/.github/workflows/run.yml@main', with: { commands: '["types", "test", "deps"]' } },
    b: { uses: 'acme/shared/.github/workflows/other.yml@main' },
  };
  expect(await fromCi(workflow(jobs))).toEqual([
    'npm run types',
    'npm run deps',
    "acme/shared/.github/workflows/other.yml: it is another repository's workflow",
  ]);
});

test("GitLab's includes, extends, references and variables are followed", async () => {
  const files = {
    '.gitlab-ci.yml': `\uFEFFinclude: [/ci/*.yml, {template: Security/SAST.gitlab-ci.yml}]\r
variables: {SCRIPT: types}\r
default: {before_script: [npm ci]}\r
types: {script: [npm run $SCRIPT]}\r
deps: {extends: .deps}\r
both:\r
  script: [!reference [.shared, script], npm test]\r
db: {services: [postgres], script: ./db.sh}\r
ship: {environment: production, script: ./ship.sh}\r
by-hand: {when: manual, script: ./manual.sh}\r
tagged: {rules: [{if: $CI_COMMIT_TAG}], script: ./tagged.sh}\r
`,
    'ci/base.yml': '.deps: {script: npm run deps}\n.shared: {script: [./shared.sh]}\n',
  };
  expect(await fromCi(files)).toEqual([
    'npm run types',
    'npm run deps',
    './shared.sh',
    'Security/SAST.gitlab-ci.yml: it is included from elsewhere',
    './db.sh: it needs services',
  ]);
});

test("beside the user's own checks, or with no sandbox, CI's commands are only named", async () => {
  const files = workflow({ a: job(['npm test', 'npm run types', './unknown.sh']) });
  expect(await fromCi(files, { checks: 'npm test' })).toEqual([
    'npm run types: it is not among the checks in nightshift.yaml',
    './unknown.sh: it is not among the checks in nightshift.yaml',
  ]);
  expect(await fromCi(files, { sandbox: false })).toEqual([
    'npm run types',
    './unknown.sh: the sandbox is off, and it may be no check',
  ]);
});

test("CI's stricter option joins the tests, its Python runs in .venv, and a broken file is named", async () => {
  const steps = [
    'go test -race -coverprofile=c.out ./...',
    'pip install -e .[fast] hypothesis',
    'pytest -v',
    'uv run tox -e typing',
  ];
  const repo = makeRepo(
    {
      'go.mod': '',
      'setup.py': '',
      'tests/test_a.py': '',
      'tox.ini': '[testenv:typing]\ncommands = mypy src\n',
      '.github/workflows/broken.yml': 'on: [push\n',
      ...workflow({ a: job(steps) }),
    },
    { origin: false },
  );
  const { setup, checks, unread } = await discoverProject(repo.profile(), repo.base);
  expect({ install: setup.at(-1), checks: checks.map(({ run }) => run), unread }).toEqual({
    install: ".venv/bin/python -m pip install -e '.[fast]' pytest hypothesis",
    checks: ['.venv/bin/python -m pytest', 'go test -race -v ./...', '. .venv/bin/activate && mypy src'],
    unread: ['.github/workflows/broken.yml'],
  });
});

test("the planner's checks are tried beside discovered ones, and named beside the user's", async () => {
  const repo = makeRepo(NODE, { origin: false });
  const plan = async (settings) => {
    const profile = repo.profile(settings);
    const answer = { checks: ['npm run test', 'npm run types'] };
    const { project, notes } = await withPlannersCommands(
      profile,
      await discoverProject(profile, repo.base),
      repo.base,
      answer,
    );
    return [project.checks.map(({ run }) => run), notes];
  };
  expect(await plan()).toEqual([['npm run lint', 'npm test', 'npm run types'], []]);
  expect(await plan({ checks: 'npm test' })).toEqual([
    ['npm test'],
    [expect.stringContaining('`npm run types`, which is not run')],
  ]);
});

const seeded = { seed: 18, numRuns: 200 };

test('a matrix has one run for each combination that is not excluded', () => {
  const axis = fc.uniqueArray(fc.nat(9), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(axis, axis, (a, b) => {
      const rows = rowsOf({ a, b, exclude: [{ a: a[0] }] });
      expect(rows).toEqual(a.slice(1).flatMap((x) => b.map((y) => ({ a: x, b: y }))));
    }),
    seeded,
  );
});

test("whatever a step holds, a command that may be tried has none of CI's variables and stays in the repository", () => {
  const pieces = [
    'npm test',
    'cd a',
    'cd ..',
    'cd /tmp',
    './x.sh',
    '$GITHUB_SHA',
    expression('secrets.A'),
    '"',
    ' && ',
    ' ',
    '\n',
    ' | ',
    '(',
    ')',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 8 }), (parts) => {
      const commands = commandsOfJob({ steps: [{ run: parts.join(''), folder: '.', env: {} }] });
      for (const { text, folder } of commands.filter(({ obstacle }) => !obstacle))
        expect(`${folder} ${text}`).not.toMatch(/^(\.\.|\/)|\$(\{\{|GITHUB|CI_VALUE)/);
    }),
    seeded,
  );
});

test('any JSON in the place of a CI file is read or named, and never throws', async () => {
  const key = fc.constantFrom(
    'on',
    'jobs',
    'a',
    'steps',
    'run',
    'uses',
    'strategy',
    'matrix',
    'include',
    'extends',
    'script',
    'rules',
    'push',
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.oneof(key, fc.constantFrom(null, 1, true, '')),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { maxKeys: 4 }),
    ),
  }));
  const paths = ['.github/workflows/a.yml', '.gitlab-ci.yml'];
  await fc.assert(
    fc.asyncProperty(value, value, async (whole, inner) => {
      for (const document of [whole, { on: 'push', jobs: { a: inner }, a: inner }]) {
        const files = {
          files: new Map(paths.map((path) => [path, {}])),
          load: async () => {},
          text: async () => JSON.stringify(document),
        };
        expect(paths).toEqual(expect.arrayContaining((await readCiFiles(files)).unread));
      }
    }),
    seeded,
  );
});

test("what CI runs in a workspace's member makes no project of it, and elsewhere it does", async () => {
  const browser = (folder) => ({ run: 'wasm-pack test --headless', 'working-directory': folder });
  const files = {
    'Cargo.toml': '[workspace]\nmembers = ["url"]\n',
    'url/Cargo.toml': '[package]\nname = "url"\n',
    'web/main.c': '',
    ...workflow({ wasm: job([browser('url'), browser('web')]) }),
  };
  const repo = makeRepo(files, { origin: false });
  const { parts, checks } = await discoverProject(repo.profile(), repo.base);
  expect(parts.map(({ folder }) => folder)).toEqual(['.', 'web']);
  expect(checks.map(({ run }) => run)).toContain('cd url && wasm-pack test --headless');
});

test.each(['gitea', 'forgejo'])('the workflows in .%s are read too', async (folder) => {
  const [source] = Object.values(workflow({ check: job(['npm run deps']) }));
  expect(await fromCi({ [`.${folder}/workflows/ci.yml`]: source })).toEqual(['npm run deps']);
});

test.each([
  ['npm ci', 'npm ci'],
  ['yarn install', 'yarn install --frozen-lockfile'],
  ['pnpm i', 'pnpm install --frozen-lockfile'],
])('of several lockfiles, the one counts that CI installs from with `%s`', async (install, setup) => {
  const repo = makeRepo({
    'package.json': JSON.stringify({ scripts: SCRIPTS, devDependencies: { jest: '1' } }),
    ...{ 'package-lock.json': '{}', 'yarn.lock': '', 'pnpm-lock.yaml': '' },
    ...workflow({ a: job([install, 'npm test']) }),
  });
  expect((await discoverProject(repo.profile(), repo.base)).setup).toEqual([setup]);
});

test.each([
  ['npm', 'package-lock.json', { setup: ['npm install --no-save --force'] }],
  ['yarn', 'yarn.lock', undefined],
  ['pnpm', 'pnpm-lock.yaml', undefined],
])(
  "CI's `%s install --force` is taken over only if it runs no installed package's scripts again",
  async (manager, lock, otherwise) => {
    const repo = makeRepo({
      'package.json': JSON.stringify({ scripts: SCRIPTS, devDependencies: { jest: '1' } }),
      [lock]: '',
      ...workflow({ a: job([`${manager} install --force`, 'npm test']) }),
    });
    expect((await discoverProject(repo.profile(), repo.base)).parts[0].otherwise).toEqual(otherwise);
  },
);
