import { targetsOf } from '../../src/shell/make.js';
import { commandsOf, pathsNamedBy, withOption } from '../../src/shell/words.js';

test('a script splits into commands, without quotes, comments, redirections and wrappers', () => {
  expect(commandsOf('a "b \\" c;" 2>&1 | X=1 env -u Y d \\\n e # f\ng <<E\nh\nE')).toEqual([
    ['a', 'b " c;'],
    ['d', 'e'],
    ['g'],
  ]);
});

test.each([
  ['jest "./test/a b.test.js"', 'test/a b.test.js'],
  ['(cd web && jest test/a.test.js)', 'web/test/a.test.js'],
  ["bash -c 'jest test/a.test.js>log'", 'test/a.test.js'],
  ['file=test/a.test.js; jest $file', 'test/a.test.js'],
])('`%s` names %s', (command, path) => {
  expect(pathsNamedBy(command)).toContain(path);
});

test('an option is added to the wanted commands alone', () => {
  const script = 'echo "pnpm install" && CI=1 pnpm  install > log; (pnpm i)';
  expect(withOption(script, '--x', ([program]) => program === 'pnpm')).toBe(
    'echo "pnpm install" && CI=1 pnpm  install --x > log; (pnpm i --x)',
  );
});

test("a Makefile's targets are told from its variables, comments and recipes", () => {
  const text = 'ALL = lint\ntest := a\n# docs: b\n$(ALL) unit.x:: c\n\techo e: f\ndefine help\ncheck: g\nendef\n';
  expect(targetsOf(text)).toEqual(['lint', 'unit.x']);
});
