// Needs pnpm, PostgreSQL, pytest, pre-commit, cargo and git-lfs on PATH.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repoDir, repoIdOf } from '../../src/home/paths.js';
import { listJobs } from '../../src/jobs/list.js';
import { prepareNight, serviceEnv } from '../support/night.js';
import { writeFiles } from '../support/repo.js';
import { locked, startPostgres, startRegistry, withToolchains } from '../support/toolchains.js';

const MINUTES = 600_000;
const env = withToolchains(serviceEnv());

/** A night whose commands are discovered. Each task is `[files to write, shell text to run]`; all it prints is kept. */
const prepare = (files, tasks, settings = {}) =>
  prepareNight({
    env,
    files,
    todo: Object.keys(tasks),
    settings: { checks: undefined, ...settings },
    data: tasks,
    agent: ({ step, title, number, data, write, sh, folder }) => {
      if (step !== 'implement') return;
      const [edits, script] = data[title];
      for (const [path, text] of Object.entries(edits)) write(path, text);
      write(`${folder}/said-${number}`, sh(`(${script}) 2>&1; echo "status $?"`));
      return { outcome: 'complete', commit: `feat: do task ${number}` };
    },
  });

const said = (night, number) => readFileSync(join(night.folder, `said-${number}`), 'utf8');
const changed = (night, number) =>
  night.originGit('diff', '--name-only', 'main', night.task(number).branch).split('\n');

function expectDone(night, ...evidence) {
  expect(night.record.blockers).toEqual([]);
  expect(night.record.setup.baseline.runs.filter(({ result }) => result !== 'green')).toEqual([]);
  for (const { number } of night.record.tasks) {
    expect(said(night, number)).toMatch(/status 0\n$/);
    expect(night.calls(number).filter(({ step }) => step === 'fix')).toEqual([]);
  }
  expect(night.record.tasks).toMatchObject(evidence.map((each) => ({ status: 'done', evidence: each })));
}

describe('with a private registry', () => {
  let registry;
  beforeAll(async () => {
    registry = await startRegistry({
      '@acme/sql': {
        'index.js': `exports.sql = (text) => require('node:child_process').execFileSync('psql', ['-XAtqc', text], { encoding: 'utf8' }).trim();`,
      },
      '@acme/native': { manifest: { scripts: { install: 'echo "exports.built = true" > index.js' } } },
    });
    writeFiles(env.HOME, { '.npmrc': registry.login });
  });

  const suite = (name, body) =>
    `const assert = require('node:assert');\nconst { test } = require('node:test');\n\ntest('${name}', () => {\n  ${body}\n});\n`;

  test(
    'a pnpm workspace generates its code and tests in parallel on PostgreSQL',
    async () => {
      const { port } = await startPostgres();
      // Two runs that shared a database would see each other's rows.
      const stores = (column) =>
        suite(
          `stores ${column}`,
          `assert.equal(require('@acme/sql').sql(\`drop table if exists ${column}s; create table ${column}s (\${require('schema').${column}} int)\`), '');
  require('@acme/sql').sql('insert into ${column}s values (1); select pg_sleep(2)');
  assert.equal(require('@acme/sql').sql('select sum(${column}) from ${column}s'), '1');`,
        );
      const member = (name, more) => JSON.stringify({ name, version: '1.0.0', ...more });
      const files = {
        '.npmrc': `@acme:registry=${registry.url}\n`,
        '.gitignore': 'node_modules\npackages/schema/index.js\n',
        'package.json': JSON.stringify({ scripts: { generate: 'sh generate.sh' } }),
        'generate.sh':
          'cd packages/schema; for name in $(ls columns); do echo "exports.$name = \'$name\';"; done > index.js\n',
        'pnpm-workspace.yaml': 'packages: [packages/*]\n',
        'packages/schema/package.json': member('schema'),
        'packages/schema/columns/price': '',
        'packages/app/package.json': member('app', {
          dependencies: { schema: 'workspace:*', '@acme/sql': '1.0.0' },
          scripts: { test: 'node --test' },
        }),
        'packages/app/price.test.js': stores('price'),
      };
      const column = (name) => [
        { [`packages/schema/columns/${name}`]: '', [`packages/app/${name}.test.js`]: stores(name) },
        'pnpm generate && pnpm -r test',
      ];
      const night = await prepare(
        await locked(files, 'pnpm-lock.yaml', ['pnpm', 'install', '--lockfile-only'], env),
        {
          'RecordWriter the weight': column('weight'),
          'RecordWriter the height': column('height'),
          'Add a package': [
            { 'packages/extra/package.json': member('extra', { dependencies: { schema: 'workspace:*' } }) },
            'cat ~/.npmrc; env; pnpm install --no-frozen-lockfile && pnpm -r test',
          ],
        },
        {
          parallel: 3,
          boundary: { allow: ['packages/*/package.json', 'pnpm-lock.yaml'] },
          services: { up: `for slot in $(seq 0 15); do createdb -h 127.0.0.1 -p ${port} -U tests test_$slot; done` },
          sandbox: { ports: [port] },
          env: { PGHOST: '127.0.0.1', PGPORT: port, PGUSER: 'tests', PGDATABASE: 'test_$NIGHTSHIFT_SLOT' },
        },
      );
      await night.run();
      expectDone(night, 'proven', 'proven', 'checked');
      expect(
        night.record.tasks.flatMap(({ receipt }) => receipt.runs).filter(({ result }) => result === 'flaky'),
      ).toEqual([]);
      expect(changed(night, 3)).toEqual(['packages/extra/package.json', 'pnpm-lock.yaml']);
      expect(said(night, 3) + night.log).not.toContain(registry.token);
    },
    MINUTES,
  );

  test(
    "an npm task adds a package, and keeps the private one that the base's install script built",
    async () => {
      const files = {
        '.npmrc': `@acme:registry=${registry.url}\n`,
        '.gitignore': 'node_modules\n',
        'package.json': JSON.stringify({ dependencies: { '@acme/native': '1.0.0' }, scripts: { test: 'node --test' } }),
        'built.test.js': suite('is built', "assert.ok(require('@acme/native').built);"),
      };
      const night = await prepare(
        await locked(files, 'package-lock.json', ['npm', 'install', '--package-lock-only'], env),
        {
          'Read durations': [
            { 'ms.test.js': suite('reads', "assert.equal(require('ms')('1s'), 1000);") },
            'npm install --no-audit ms@2.1.3 && npm test',
          ],
        },
        { boundary: { allow: ['package.json', 'package-lock.json'] } },
      );
      await night.run();
      expectDone(night, 'proven');
    },
    MINUTES,
  );
});

test(
  'a pytest project with pre-commit',
  async () => {
    const hook = {
      id: 'syntax',
      name: 'syntax',
      entry: 'python3 -m py_compile',
      language: 'system',
      types: ['python'],
    };
    const night = await prepare(
      {
        '.gitignore': '__pycache__\n',
        '.pre-commit-config.yaml': JSON.stringify({ repos: [{ repo: 'local', hooks: [hook] }] }),
        'pyproject.toml': '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
        'src/sample.py': 'ONE = 1\n',
        // Python's forkserver listens on a Unix socket in the temp folder.
        'tests/test_pool.py':
          'import multiprocessing\n\ndef test_pool():\n    with multiprocessing.get_context("forkserver").Pool(1) as pool:\n        assert pool.map(abs, [-1]) == [1]\n',
      },
      {
        'Add two': [
          {
            'src/sample.py': 'ONE = 1\nTWO = 2\n',
            'tests/test_two.py': 'import sample\n\ndef test_two():\n    assert sample.TWO == 2\n',
          },
          'python3 -m pytest && pre-commit run --all-files',
        ],
      },
    );
    await night.run();
    expectDone(night, 'proven');
    expect(night.record.setup.project.checks).toHaveLength(2);
    expect(changed(night, 1)).toEqual(['src/sample.py', 'tests/test_two.py']);
  },
  MINUTES,
);

test(
  "a Cargo workspace's tasks build only the crates that they touch",
  async () => {
    const crates = ['a', 'b', 'c'].flatMap((name) => [
      [`${name}/Cargo.toml`, `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`],
      [`${name}/src/lib.rs`, 'pub fn one() -> u8 { 1 }\n'],
      [`${name}/tests/one.rs`, `#[test]\nfn is_one() { assert_eq!(${name}::one(), 1); }\n`],
    ]);
    const files = {
      '.gitignore': 'target\n',
      'Cargo.toml': '[workspace]\nmembers = ["a", "b", "c"]\nresolver = "2"\n',
      ...Object.fromEntries(crates),
    };
    const extend = (name) => [
      {
        [`${name}/src/lib.rs`]: 'pub fn one() -> u8 { 1 }\npub fn two() -> u8 { 2 }\n',
        [`${name}/tests/two.rs`]: `#[test]\nfn is_two() { assert_eq!(${name}::two(), 2); }\n`,
      },
      'cargo test --workspace',
    ];
    const night = await prepare(
      await locked(files, 'Cargo.lock', ['cargo', 'generate-lockfile']),
      { 'Extend a': extend('a'), 'Extend b': extend('b') },
      { parallel: 1 },
    );
    await night.run();
    expectDone(night, 'proven', 'proven');
    const place = { home: env.NIGHTSHIFT_HOME, repoId: repoIdOf(night.repo) };
    const [nightId] = readdirSync(join(repoDir(place), 'nights'));
    const built = (output) => [...new Set(output.match(/(?<=Compiling )\w+/g))];
    for (const [number, name] of [
      [1, 'a'],
      [2, 'b'],
    ]) {
      const checks = (await listJobs({ ...place, nightId }, `t${number}.`)).filter(({ kind }) => kind === 'check');
      expect(built(checks.map(({ stdout }) => readFileSync(stdout, 'utf8')).join(''))).toEqual([name]);
      expect(built(said(night, number))).toEqual([name]);
    }
  },
  MINUTES,
);

test(
  'a task reads LFS content, and its own is pushed',
  async () => {
    const night = await prepare(
      {},
      {
        'Add a picture': [
          { 'new.bin': 'new picture' },
          'grep picture old.bin && touch old.bin && git diff --exit-code',
        ],
      },
      { checks: ['grep picture old.bin'] },
    );
    night.git('lfs', 'install');
    night.git('lfs', 'track', '*.bin');
    night.commit({ 'old.bin': 'old picture' });
    night.git('push');
    await night.run();
    expectDone(night, 'checked');
    const [, oid] = night.originGit('show', `${night.task(1).branch}:new.bin`).match(/oid sha256:(\w+)/);
    expect(existsSync(join(night.origin, 'lfs', 'objects', oid.slice(0, 2), oid.slice(2, 4), oid))).toBe(true);
  },
  MINUTES,
);
