// Needs pnpm, yarn, bun, uv, poetry, cargo, go and bundle on PATH, and their public registries.
import { join } from 'node:path';
import { execa } from 'execa';
import { inspect } from '../../src/boundary/inspect.js';
import { scratchCommit } from '../../src/git/commit.js';
import { packageChanges } from '../../src/packages/changes.js';
import { mergingPackages } from '../../src/packages/merge.js';
import { projectWith } from '../boundary/candidate.js';
import { makeRepo, scrubbedEnv, tempDir } from '../support/repo.js';
import { withToolchains } from '../support/toolchains.js';

const node = (add, check, more = {}) => ({
  files: { 'package.json': '{\n  "name": "app",\n  "version": "1.0.0"\n}\n', ...more },
  steps: [`${add} ms@2.1.2`, `${add} is-even@1.0.0`, `${add} isarray@2.0.5 ms@2.1.3`],
  check,
  moved: ['is-even 1.0.0', 'isarray 2.0.5', 'ms 2.1.3'],
});
const python = (add, check, more = '') => ({
  files: {
    'pyproject.toml': `[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n${more}`,
  },
  steps: [`${add} six==1.15.0`, `${add} idna==3.7`, `${add} iniconfig==2.0.0 six==1.16.0`],
  check,
  moved: ['idna 3.7', 'iniconfig 2.0.0', 'six 1.16.0'],
});

const MANAGERS = {
  npm: node('npm install', 'npm ci && npm install'),
  pnpm: node('pnpm add', 'pnpm install --frozen-lockfile && pnpm install --fix-lockfile --no-frozen-lockfile'),
  yarn: node('yarn add', 'yarn install'),
  berry: node('yarn add', 'yarn install --immutable', { '.yarnrc.yml': 'nodeLinker: node-modules\n' }),
  bun: node('bun add', 'bun install --frozen-lockfile && bun install --lockfile-only'),
  uv: python('uv add --no-sync', 'uv lock --check'),
  poetry: python('poetry add --lock', 'poetry check --lock && poetry lock', '[tool.poetry]\npackage-mode = false\n'),
  cargo: {
    files: { 'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n', 'src/lib.rs': '' },
    // The last bump is in the lockfile alone.
    steps: [
      'cargo add itoa@1 && cargo generate-lockfile && cargo update itoa --precise 1.0.9',
      'cargo add fnv@=1.0.7 && cargo fetch',
      'cargo add hex@=0.4.3 && cargo update itoa --precise 1.0.11',
    ],
    check: 'cargo fetch --locked && cargo update --workspace',
    moved: ['fnv 1.0.7', 'hex 0.4.3', 'itoa 1.0.11'],
  },
  // With no source, Bundler takes the gems that come with Ruby.
  bundler: {
    files: { Gemfile: '' },
    steps: ['rake', 'minitest', 'test-unit'].map((gem) => `echo "gem '${gem}'" >> Gemfile && bundle lock`),
    check: 'bundle lock',
    moved: [expect.stringMatching(/^minitest /), expect.stringMatching(/^test-unit /)],
  },
  go: {
    files: { 'go.mod': 'module example.com/app\n\ngo 1.21\n', 'app.go': 'package app\n' },
    steps: ['google/uuid@v1.5.0', 'pkg/errors@v0.9.1', 'mitchellh/go-homedir@v1.1.0'].map(
      (module, at) =>
        `printf 'package app\\nimport _ "github.com/${module.split('@')[0]}"\\n' > use${at}.go && go get github.com/${module} && go mod tidy`,
    ),
    check: 'go mod tidy',
    moved: ['github.com/pkg/errors v0.9.1', 'github.com/mitchellh/go-homedir v1.1.0'],
  },
};

test.each(Object.keys(MANAGERS))('%s merges two changes of dependencies, each of which has leave', async (name) => {
  const { files, steps, check, moved } = MANAGERS[name];
  const env = withToolchains(scrubbedEnv());
  if (env.SSL_CERT_FILE) env.REQUESTS_CA_BUNDLE = env.SSL_CERT_FILE;
  if (name === 'berry') {
    const prefix = tempDir();
    await execa('npm', ['install', '--prefix', prefix, '@yarnpkg/cli-dist@4'], { env, extendEnv: false });
    env.PATH = `${join(prefix, 'node_modules/.bin')}:${env.PATH}`;
  }
  const sample = makeRepo({ ...files, '.gitignore': 'node_modules\n.yarn\n.venv\n' }, { origin: false, env });
  const caches = { GOFLAGS: '-modcacherw', ...(name === 'yarn' && { YARN_CACHE_FOLDER: tempDir() }) };
  const run = async (command, from) => {
    sample.git('checkout', '--detach', from);
    await execa('sh', ['-c', command], { cwd: sample.repo, env: { ...env, ...caches }, extendEnv: false });
    return sample.commit({});
  };
  const base = await run(steps[0], sample.base);
  const heads = [await run(steps[1], base), await run(steps[2], base)];
  const profile = sample.profile();
  for (const head of heads) {
    const candidate = { base, head, message: '', project: projectWith(), taskFiles: [], leave: ['dependencies'] };
    expect((await inspect(profile, candidate)).violations).toEqual([]);
  }

  const merge = mergingPackages(profile, 'test');
  const { tree, conflicts, relocked, notRelocked } = await merge(...heads);
  expect({ conflicts, notRelocked }).toEqual({ conflicts: [] });
  expect(relocked).not.toEqual([]);
  expect((await merge(...heads.toReversed())).tree).toBe(tree);
  const merged = await scratchCommit(profile, tree, heads);
  const { changes } = await packageChanges(profile, base, merged);
  expect(changes.map(({ name, version }) => `${name} ${version}`)).toEqual(expect.arrayContaining(moved));
  // Its package manager finds nothing to put right.
  expect(sample.git('diff', merged, await run(check, merged))).toBe('');
});
