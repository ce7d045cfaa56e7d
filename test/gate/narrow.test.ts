import { openBase } from '../../src/boundary/base.js';
import { narrow } from '../../src/gate/runners/narrow.js';
import { makeRepo } from '../support/repo.js';

const scripts = (all, more) => JSON.stringify({ scripts: all, ...more });
let files;
beforeAll(async () => {
  const repo = makeRepo(
    {
      'package.json': scripts({
        mocha: "xo && NODE_ENV='a b' nyc --reporter lcov mocha --require test/setup.js test/ 'other/*.js'",
        jest: 'tsc --noEmit && jest --coverage',
        built: 'tsc -p . && node --test test/*.js',
        unit: 'vitest run test/unit',
        joint: 'run-p build:* && run-s lint:* && mocha',
        'build:lib': 'babel src -d lib',
        members: 'pnpm -r run build && mocha',
        types: 'vitest --run --typecheck.only',
        own: 'node scripts/run.js',
      }),
      'packages/a/package.json': scripts({ test: 'vitest' }),
      'packages/b/package.json': scripts({ test: 'jest' }),
      'packages/b/b.test.ts': '',
      'test/setup.js': '',
      'test/a.js': '',
      'test/unit/b.js': '',
      'tests/test_a.py': '',
      Makefile: 'test:\n\tgo vet ./...\n\tgo test -race ./...\n',
      'pkg/a_test.go': 'func TestA(t *testing.T) {\n}\nfunc TestB(t *testing.T) {\n}\n',
      'Cargo.toml': '',
      'src/lib.rs': '',
    },
    { origin: false },
  );
  files = await openBase(repo.profile(), repo.base);
});

test.each([
  ['npm run mocha', 'test/a.js', "NODE_ENV='a b' mocha --require test/setup.js 'other/*.js' ./test/a.js"],
  ['npm run jest', 'test/a.js', 'jest --coverage=false --runTestsByPath ./test/a.js'],
  ['npm run built', 'test/a.js', 'tsc -p . && node --test ./test/a.js'],
  ['npm run unit', 'test/unit/b.js', 'vitest run --coverage.enabled=false ./test/unit/b.js'],
  ['npm run joint', 'test/a.js', "run-p 'build:*' && mocha ./test/a.js"],
  ['npm run members', 'test/a.js', 'pnpm -r run build && mocha ./test/a.js'],
  ['npm run unit', 'test/a.js', undefined],
  ['npm run types', 'test/a.js', undefined],
  ['npm run types', 'test/a.test-d.ts', 'vitest --run --typecheck.only --coverage.enabled=false ./test/a.test-d.ts'],
  ['npm run own', 'test/a.js', undefined],
  ['pnpm -r test', 'packages/b/b.test.ts', '(cd ./packages/b && jest --coverage=false --runTestsByPath ./b.test.ts)'],
  ['uv run --frozen pytest -q tests', 'tests/test_a.py', 'uv run --frozen pytest -q ./tests/test_a.py'],
  ['pytest', 'test/a.js', undefined],
  ['python -m unittest discover -s tests', 'tests/test_a.py', 'python -m unittest tests/test_a.py'],
  ['make test', 'pkg/a_test.go', "go test -race -count=1 '-run=^(TestA|TestB)$' ./pkg"],
  ['cargo test --all-targets -- --nocapture', 'tests/it/a.rs', 'cargo test --test=it -- --nocapture'],
  ['cargo test', 'src/a.rs', 'cargo test --lib'],
  ['mvn -B test', 'src/test/java/ATest.java', expect.stringContaining("mvn -B test '-Dtest=ATest,ATest$*'")],
])('`%s` is narrowed to %s', async (check, file, expected) => {
  const narrowed = await narrow(files, check, [file]);
  expect(narrowed?.command.replace(/PATH="[^"]*" /g, '')).toEqual(expected);
});
