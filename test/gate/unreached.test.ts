import { openBase } from '../../src/boundary/base.js';
import { unreachedIn } from '../../src/gate/unreached.js';
import { makeRepo } from '../support/repo.js';

const manifest = (scripts) => JSON.stringify({ scripts });
const repo = makeRepo(
  {
    'package.json': manifest({
      test: 'jest && eslint .',
      unit: 'cross-env CI=1 jest',
      lint: 'eslint src test',
      last: 'npm run lint && tsc && npm run unit',
      first: 'npm run unit && npm run lint',
      before: 'mocha',
      prebefore: 'tsc',
      after: 'mocha',
      postafter: 'tsc',
      loop: 'npm run loop',
      preall: 'pnpm --filter "@a/*" run build',
      all: 'pnpm --color -r run unit',
      vitest: 'vitest run --bail 1',
    }),
    '.mocharc.yml': 'bail: true\n',
    Rakefile: 'Rake::TestTask.new(:test)\ntask ci: %i[test rubocop]\n',
    'packages/a/package.json': manifest({ unit: 'jest', both: 'jest' }),
    'packages/b/package.json': manifest({ unit: 'tsc && jest', both: 'jest && tsd' }),
    Makefile:
      'all: lint test\nlate: test lint\nlint:\n\truff check .\ntest:\n\t@pytest\nrust:\n\tcargo test\nmocha:\n\tmocha\n',
    'verify.sh': '#!/bin/sh\nset -e\ncd "$(dirname "$0")"\nnpm run unit\nnpm run lint\necho ok\n',
    'test.sh': '#!/bin/sh\nset -eu\nexport A=1\ngo vet ./...\ngo test ./... | tee log\necho ok\n',
    'heredoc.sh': "cat <<EOF\nIt's testing time\nEOF\npytest\nmypy .\necho 'done'\n",
    'tidy.sh':
      'clean() { docker stop db; }\ntrap clean EXIT\nrun() { "$@"; }\nif [ -n "$CI" ]; then py=python; else py=python3; fi\nrun $py -m pytest -n "$(nproc)"\ncat <<EOF\nall done\nEOF\n',
    'broken.sh': 'for f (a b) pytest $f\n',
    'tap.sh': 'for t in t/*; do n=$((n+1)); sh $t || printf "not "; echo "ok $n"; done\necho "1..$n"\n',
    'scripts/all.mjs': "import { execSync } from 'node:child_process';",
    'scripts/load.mjs': "import '../test/run.js';",
    'test/run.js': "import { execSync } from 'node:child_process';",
  },
  { origin: false },
);
const unreached = async (command) => unreachedIn(await openBase(repo.profile(), repo.base), command);

test.each([
  ['pytest && mypy .', '`mypy .`'],
  ['jest; tsc', '`tsc`'],
  ['sh tap.sh && tsc', '`tsc`'],
  ['node test/run.js && jest', '`jest`'],
  ["bash -c 'pytest a && pytest b'", '`pytest b`'],
  ['npm test', '`eslint .`'],
  ['yarn first', '`eslint src test`'],
  ['npm run after', '`tsc`'],
  ['make late', '`ruff check .`'],
  ['./verify.sh', '`eslint src test`'],
  ['npm run both --workspaces', '`tsd`'],
  ['for f in test/*.js; do node $f || exit 1; done', '`node $f`'],
  ['pnpm -r run both', '`tsd`'],
  ['pnpm -r --bail run unit', 'the rest of `pnpm -r --bail run unit`'],
  ['yarn workspaces foreach -At run unit', 'the rest of `yarn workspaces foreach -At run unit`'],
  ['make rust', 'the rest of `cargo test`'],
  ['make mocha', 'the rest of `mocha`'],
  ['npm run vitest', 'the rest of `vitest run --bail 1`'],
  ['run-p lint unit', 'the rest of `run-p lint unit --continue-on-error`'],
  ['tox -e py', 'the rest of `tox -e py`'],
  ['rake ci', 'the rest of `rake ci`'],
  ['node scripts/all.mjs', 'the rest of `node scripts/all.mjs`'],
  ['sh heredoc.sh', '`mypy .`'],
  ['zsh broken.sh', 'the rest of `zsh broken.sh`'],
  ['npm run loop', 'the rest of `npm run loop`'],
])('failing tests in `%s` may hide %s', async (command, rest) => {
  expect(await unreached(command)).toBe(rest);
});

test.each([
  'node --test',
  'node test/run.js',
  'node --check src/a.js && node --test',
  'flake8 && pytest',
  'standard && mocha',
  '. .venv/bin/activate; pytest',
  'npm ci && npm run unit',
  '.venv/bin/python -m pytest',
  'cd packages/b && npm run unit',
  'npm run last',
  'npm run before',
  'make',
  'node scripts/load.mjs',
  'sh test.sh',
  'sh tap.sh',
  'sh tidy.sh',
  'go test -v ./...',
  'go test -failfast ./...',
  'pnpm -r run unit',
  'npm run all',
  'npm run unit -- --bail',
  'vitest run --bail 1',
  'cargo test -- --nocapture',
  'cargo nextest run --fail-fast',
  'turbo run unit',
  'nx run-many -t unit',
  'lerna run unit',
  'run-s unit last',
  'mvn -B test',
  './gradlew test',
  'bundle exec rake test',
  'bundle exec rspec',
  'cargo test --workspace --no-fail-fast',
  'npm run unit --workspaces --if-present',
  'pnpm -r --no-bail --if-present run unit',
])('failing tests in `%s` hide nothing', async (command) => {
  expect(await unreached(command)).toBeUndefined();
});
