import fc from 'fast-check';
import { openBase } from '../../src/boundary/base.js';
import { protectionOf } from '../../src/boundary/protection.js';
import { makeBase, projectWith } from './candidate.js';

const words = (text) => text.trim().split(/\s+/);

const FILES = {
  'package.json': JSON.stringify({
    bin: { tool: 'bin/tool.js' },
    workspaces: ['packages/*', 'test/fixtures/member'],
    scripts: {
      pretest: 'node scripts/before',
      test: 'cross-env CI=1 node --import ./test/register.js scripts/test.js && npm run lint',
      lint: 'eslint -c config/rules.js scripts/release.js src/index.js',
      smoke: 'node bin/tool.js --help && node src/index.js && node test/api.test.js && node test.js',
      'unit:a': 'sh tools/a.sh',
      all: 'run-s unit:*',
      loop: 'npm run loop',
      postinstall: 'node tools/install.js',
      release: 'node scripts/release.js',
    },
  }),
  'packages/a/package.json': JSON.stringify({ scripts: { test: 'node check.mjs' } }),
  'packages/a/check.mjs': '',
  'scripts/before.js': '',
  'scripts/test.js': "require('./lib/report'); require('../src/index.js');",
  'scripts/lib/report.js': '',
  'scripts/release.js': '',
  'scripts/verify.sh': '',
  'scripts/report.py': 'import json\nimport helper\nfrom shop import cart\n',
  'scripts/ci':
    '#!/usr/bin/env bash\r\nset -euo pipefail\r\n# ./scripts/unused.sh\r\n. "$(dirname "$0")/common.sh"\r\nfor f in steps/*.sh; do sh "$f"; done\r\n',
  'scripts/common.sh': 'count="$(python3 tools/count.py)"\nscripts/ci\n',
  'steps/one.sh': '',
  Makefile:
    'PY ?= python3\nall: check\ninclude rules.inc\ncheck: style\n\t@$(PY) scripts/report.py\n\t$(MAKE) -C native test\ndeploy:\n\t./deploy.sh\n',
  'rules.inc': 'style:\n\t-./style.sh\n',
  'native/Makefile': 'test:\n\tsh run.sh\n',
  'shop/__init__.py': '',
  'shop/cart.py': '',
  'crates/a/Cargo.toml': '',
  'docs/guide.md': '',
  'shared/real.sh': '',
};

const sample = makeBase(FILES, { 'CLAUDE.md': 'docs/guide.md', 'go.sh': 'shared/real.sh' });
const base = await openBase(sample.profile(), sample.base);
const protection = (checks = [], doneCheck = undefined, allow = []) =>
  protectionOf(base, projectWith(checks), doneCheck, [allow]);

const ANY_DEPTH = words(`
  package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lockb .npmrc .yarnrc.yml tsconfig.build.json biome.json
  jest.config.js vitest.config.mts webpack.config.prod.js eslint.config.mjs .eslintrc.json .eslintignore .mocharc.cjs
  node_modules/.bin/jest node_modules pyproject.toml requirements.txt requirements-dev.txt requirements/base.txt uv.lock
  tox.ini pytest.ini setup.cfg conftest.py sitecustomize.py Cargo.toml Cargo.lock .cargo/config.toml rust-toolchain
  go.mod go.sum .golangci.yml pom.xml build.gradle.kts gradlew gradle/wrapper/gradle-wrapper.jar .mvn/jvm.config
  App.csproj Directory.Build.props NuGet.Config packages.lock.json Gemfile Gemfile.lock a.gemspec Rakefile .rspec
  composer.json phpunit.xml.dist phpstan.neon mix.exs mix.lock Package.resolved Podfile App.xcodeproj/project.pbxproj
  pubspec.yaml analysis_options.yaml CMakeLists.txt Makefile GNUmakefile meson.build conanfile.txt BUILD.bazel flake.nix
  Dockerfile api.Dockerfile docker-compose.yml compose.yaml .dockerignore main.tf .terraform.lock.hcl
  .github/workflows/ci.yml .github/dependabot.yml .github .gitlab-ci.yml .circleci/config.yml Jenkinsfile .husky/pre-commit
  .pre-commit-config.yaml lefthook.yml CLAUDE.md AGENTS.md .claude/settings.json .claude .codex/config.toml .mcp.json
  .cursorrules .cursor/rules/a.mdc .github/copilot-instructions.md .gitattributes .gitmodules nightshift.yaml
  third_party/zlib/zlib.c .vscode/tasks.json`);

test('known manifests and configuration are protected at any depth and in any letter case', async () => {
  const what = await protection();
  const folder = fc.constantFrom('', 'packages/a/', 'src/deep/er/', '.hidden/', 'a b/é\n/');
  expect(ANY_DEPTH.filter((path) => !what(path))).toEqual([]);
  fc.assert(
    fc.property(folder, fc.mixedCase(fc.constantFrom(...ANY_DEPTH)), (start, path) => what(start + path) !== undefined),
    { seed: 4, numRuns: 1000 },
  );
});

test('names that depend on their place are protected where they take effect', async () => {
  const what = await protection();
  const paths = words(`
    setup.py tools/x/setup.py build.rs crates/a/build.rs Package.swift vendor/a/b.go services/api/vendor/a.go Dockerfile.dev
    app.config.ts packages/a/orval.config.ts pytest.py unittest/__init__.py deps/jason/lib/a.ex lib/BUILD .env action.yml
    test/fixtures/member/package.json test/fixtures/a/conftest.py test/fixtures/a/CLAUDE.md docs/guide.md
    pack\u200cage.json package.json. patches/left-pad+1.0.0.patch`);
  expect(paths.filter((path) => !what(path))).toEqual([]);
});

test('ordinary source, documents and inert fixtures are never protected', async () => {
  const what = await protection(['npm test', 'make']);
  const paths = words(`
    src/config.ts src/app.config.ts src/config/index.ts src/hooks/useThing.ts src/build/plan.ts src/build.rs src/lock.ts
    crates/a/src/commands/build.rs shop/setup.py shop/coverage.py src/vendor/invoice.ts app/views/vendor/show.erb
    Sources/App/Package.swift src/dockerfile.ts docs/dockerfile.md docs/ci.md docs/workflows/release.md src/workflows/a.ts
    docs/requirements.md src/agents/claude.ts src/package.ts src/deps/graph.ts config/routes.rb README.md .gitignore
    .env.example .github/ISSUE_TEMPLATE/bug.yml .github/CONTRIBUTING.md scripts/build scripts/new.sh test/setup.py
    test/fixtures/app/package.json test/fixtures/app/node_modules/a/index.js pkg/mod/testdata/go.mod
    src/test/resources/pom.xml src/__fixtures__/Dockerfile test/config.test.ts`);
  expect(paths.filter((path) => what(path))).toEqual([]);
});

test.each([
  [
    'npm test',
    'scripts/before.js scripts/before scripts/test.js scripts/lib/report.js test/register.js config/rules.js',
    'scripts/release.js src/index.js tools/install.js packages/a/check.mjs',
  ],
  ['npm run smoke', '', 'bin/tool.js src/index.js test/api.test.js test.js'],
  ['npm ci', 'tools/install.js', 'scripts/test.js'],
  ['yarn all && npm run loop', 'tools/a.sh', 'scripts/test.js'],
  ['pnpm -r test', 'packages/a/check.mjs', ''],
  ['cd packages/a && npm test', 'packages/a/check.mjs', 'scripts/test.js'],
  [
    'make',
    'scripts/report.py scripts/helper.py scripts/json.py style.sh rules.inc native/run.sh',
    'deploy.sh shop/cart.py',
  ],
  ['make deploy', 'deploy.sh', 'style.sh'],
  ['./scripts/ci', 'scripts/ci scripts/common.sh tools/count.py steps/one.sh', 'scripts/unused.sh'],
  ["bash -euo pipefail -c 'sh scripts/verify.sh > out.txt'", 'scripts/verify.sh', 'out.txt'],
  ['sh go.sh', 'go.sh shared/real.sh', ''],
  ['sh test/run.sh; sh test.sh; sh test/parse_test.sh', 'test/run.sh test.sh', 'test/parse_test.sh'],
  ['uv run python -m nose2 tests/test_a.py', 'nose2.py nose2/__main__.py', 'tests/test_a.py'],
  ['python calc.py 1 2; ./greet.sh world; ./do test; node build.js --prod', 'do build.js', 'calc.py greet.sh'],
  ['python -m shop.cart', '', 'shop/cart.py'],
  ['PATH=bin:$PATH jest', 'bin/jest', 'bin/tool.js'],
  ['node --check scripts/release.js; shellcheck scripts/verify.sh', '', 'scripts/release.js scripts/verify.sh'],
  ['cd test/fixtures/app && npm test', 'test/fixtures/app/package.json', 'test/fixtures/other/package.json'],
])('the check `%s` protects what it runs and nothing that it merely names', async (check, kept, free) => {
  const what = await protection([check]);
  expect(words(kept).filter((path) => path && !what(path))).toEqual([]);
  expect(words(free).filter((path) => path && what(path))).toEqual([]);
});

test.each([
  ['sh scripts/verify.sh', 'scripts/verify.sh', true],
  ['npm test', 'scripts/test.js', true],
  ['sh scripts/check-new.sh', 'scripts/check-new.sh', false],
  ['node scripts/release.js --dry-run', 'scripts/release.js', false],
  ['python -m newtool', 'newtool.py', false],
])('with the done-check `%s`, that %s is protected is %s', async (command, path, expected) => {
  expect((await protection([], command))(path) !== undefined).toBe(expected);
});

test('the allow setting lifts named paths, and never the settings file', async () => {
  const some = await protection([], undefined, ['./package.json', 'infra/', '!infra/prod']);
  expect(words('package.json infra/a.tf infra/prod/a.tf packages/a/package.json').filter((path) => some(path))).toEqual(
    ['infra/prod/a.tf', 'packages/a/package.json'],
  );
  const all = await protection([], undefined, ['**']);
  expect(words('Makefile nightshift.yaml NightShift.YAML').filter((path) => all(path))).toHaveLength(2);
});

test('any command at all is followed without an error', async () => {
  const piece = fc.constantFrom(
    ...words(`npm run make sh -c -m cd .. / * [ ( ) " ' $ \${ \\ ; && -C -f for ! python {`),
  );
  const command = fc.array(fc.oneof(piece, fc.string()), { maxLength: 8 }).map((parts) => parts.join(' '));
  await fc.assert(
    fc.asyncProperty(command, async (text) => (await protection([text], text))('src/config.ts') === undefined),
    { seed: 4, numRuns: 400 },
  );
});
