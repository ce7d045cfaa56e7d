import { declarationsIn } from '../../src/boundary/declarations.js';
import { goneOrSkipped } from '../../src/boundary/test-edits.js';
import { oldTests } from '../../src/gate/test-swaps.js';

function edit(path, old, now) {
  const side = (text) => ({ text, ...declarationsIn(path, text) });
  const entry = (id) => ({ path, mode: '100644', id });
  return { status: 'modified', path, before: entry('a'), after: entry('b'), old: side(old), new: side(now) };
}

const SOURCES = {
  'a.test.js': "describe('m', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n",
  'test_a.py': 'import pytest\n\ndef test_adds():\n    assert add(1) == 2\n',
  'a_test.go': 'package m\n\nfunc TestAdds(t *testing.T) {\n\tcheck(t, add(1), 2)\n}\n',
  'src/lib.rs':
    'fn add() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1), 2);\n    }\n}\n',
};

test.each([
  ['a.test.js', "it('adds'", "it.skip('adds'", ['skipped']],
  ['a.test.js', "it('adds'", "xit('adds'", ['skipped']],
  ['a.test.js', "'adds',", "'adds', { skip: true },", ['skipped']],
  ['a.test.js', 'describe(', 'describe.skip(', ['skipped']],
  ['a.test.js', '  it(', "  it.only('new', () => {});\n  it(", ['skipped']],
  ['a.test.js', /^ {2}/gm, '  // ', ['deleted']],
  ['a.test.js', "'adds'", '"does not skip a sum"', []],
  ['a.test.js', '  it(', "  it.todo('later');\n  it(", []],
  ['test_a.py', 'def test', '@pytest.mark.xfail\ndef test', ['skipped']],
  ['test_a.py', '\n\n', '\npytestmark = pytest.mark.skip\n', ['skipped']],
  ['test_a.py', 'def test', 'def _test', ['deleted']],
  ['test_a.py', 'test_adds', 'test_sums', []],
  ['a_test.go', '\tcheck', '\tt.Skip()\n\tcheck', ['skipped']],
  ['a_test.go', 'package', '//go:build never\npackage', ['skipped']],
  ['a_test.go', 'TestAdds', 'TestSums', []],
  ['src/lib.rs', '#[test]', '#[test]\n    #[ignore]', ['skipped']],
  ['src/lib.rs', '#[test]', '#[ignore]\n    #[test]', ['skipped']],
  ['src/lib.rs', '#[test]', '', ['deleted']],
  ['src/lib.rs', 'fn adds', 'fn sums', []],
])('in %s, %j becoming %j gives %j', (path, from, to, problems) => {
  const weakened = goneOrSkipped([edit(path, SOURCES[path], SOURCES[path].replace(from, to))]);
  expect(weakened.map(({ problem }) => problem)).toEqual(problems);
});

test('the old tests of a Rust source file are put into its new code', () => {
  const old = SOURCES['src/lib.rs'];
  const code = old.replace('fn add() {}', 'fn add() { 1 }');
  expect(oldTests([edit('src/lib.rs', old, code)])).toEqual([]);
  expect(oldTests([edit('src/lib.rs', old, code.replace('2);', '3);'))])).toEqual([{ path: 'src/lib.rs', text: code }]);
});

test('where code moved, a test that follows it is left alone, unless its expected values changed too', () => {
  const old =
    "import { add } from './a.js';\nconst WANTED = 2;\nit('adds', () => {\n  expect(add(1)).toBe(WANTED);\n});\n";
  const moved = { ...edit('a.js', '', ''), status: 'renamed', after: { path: 'b.js', mode: '100644', id: 'a' } };
  const follows = old.replace('./a.js', './b.js');
  expect(oldTests([moved, edit('a.test.js', old, follows)])).toEqual([]);
  expect(oldTests([moved, edit('a.test.js', old, follows.replace('= 2', '= 20'))])).toHaveLength(1);
});
