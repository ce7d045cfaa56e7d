import fc from 'fast-check';
import { commandIn } from '../../src/domain/done-when.js';

test.each([
  ['`npm test`', 'npm test'],
  ['`./verify.sh`.', './verify.sh'],
  ['`scripts/verify.sh` exits 0', 'scripts/verify.sh'],
  ['`npm test -- dates` passes', 'npm test -- dates'],
  ['**`CI=1 make check`** is green again', 'CI=1 make check'],
  ['running `cargo clippy` succeeds with no warnings', 'cargo clippy'],
  ['`` test "`cat v`" = 2 `` passes', 'test "`cat v`" = 2'],
  ['`! grep -r TODO src` exits with code 0', '! grep -r TODO src'],
  ['tests pass with `npm test`', 'npm test'],
  ['All the unit tests pass (`pytest`).', 'pytest'],
  ['the build succeeds: `make all`', 'make all'],
  ['the suite is green when you run `go test ./...`', 'go test ./...'],
  ['`pytest` passes and `ruff check .` is clean', '(pytest) && (ruff check .)'],
  ['`make a`, `make b` and `make c` all pass', '(make a) && (make b) && (make c)'],
  ['`make a` passes, `make b` is clean', '(make a) && (make b)'],
  ['`$ npm test` passes ✅', 'npm test'],
  ['`(cd web && npm test)` passes', '(cd web && npm test)'],
  ['`/usr/bin/make test` returns exit code 0', '/usr/bin/make test'],
  ['`make a`; the README documents it', 'make a'],
  ['`make a`; `make b`', '(make a) && (make b)'],
  ['`npm test` passes and the README documents the flag', 'npm test'],
  ['the README documents the flag, and `npm test` passes', 'npm test'],
  ['It no longer crashes. `npm test` passes.', 'npm test'],
  ['`npm test` passes and clean calls `rm -rf a` and `rm -rf b`', 'npm test'],
])('"%s" gives the command %s', (doneWhen, command) => {
  expect(commandIn(doneWhen)).toBe(command);
});

test.each([
  'the clean script calls `rm -rf build`',
  'the clean script calls `rm -rf build` and `rm -rf dist`',
  'the clean script calls; `rm -rf build`',
  '`rm -rf build` is called by the clean script',
  '`rm -rf build` and `rm -rf dist` are gone from the Makefile',
  '`rm -rf build`, which is slow, is gone',
  'nobody has to run `git push --force`',
  'the docs say that users log in and `npm publish` succeeds',
  '`terraform apply` succeeds on staging',
  '`make a` passes or `make b` passes',
  '`make a` passes, unless it is Windows',
  'if the flag is set, `make a` passes',
  'on staging, `terraform apply` succeeds',
  '`npm test` passes?',
  'no tests pass with `npm run broken`',
  'tests pass with `NODE_ENV=production`',
  'tests pass with `--strict`',
  'tests pass with `node 22`',
  'tests pass with `sqlite`',
  'tests pass without `npm run build`',
  '`parseDate` passes',
  '`shutdown` succeeds',
  '`count` returns 0',
  '`grep -c TODO a.js` returns 0',
  '`rm -rf build`, `rm -rf dist`; both are gone from the script',
  '`rm -rf build`. It must go',
  '`test/dates.test.js` passes',
  '`node cli.js` prints `hello world`',
  '`parse(a, b)` returns `null` and `README.md` says so',
  '`cli --bad` exits 2',
  '`cli <file>` succeeds',
  'npm test passes',
])('"%s" is left to the planner', (doneWhen) => {
  expect(commandIn(doneWhen)).toBeUndefined();
});

test('a command that a sentence only mentions is never taken', () => {
  const before = fc.constantFrom(
    'the script calls',
    'we drop',
    'CI runs',
    'it has `a b`,',
    'the README shows `a b` and',
  );
  const after = fc.constantFrom('', '.', ' first', ' and `a b`', ', and `make x` passes', '; `make x` passes');
  const lead = fc.constantFrom('', '`make x` passes and ', '`make x`; ', 'tests pass with `make x`. ');
  fc.assert(
    fc.property(lead, before, after, (plain, start, end) => {
      expect(commandIn(`${plain}${start} \`rm -rf build\`${end}`) ?? '').not.toContain('rm');
    }),
    { seed: 1, numRuns: 300 },
  );
});
