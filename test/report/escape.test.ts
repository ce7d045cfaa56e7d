import fc from 'fast-check';
import { cell, code, inline, opening } from '../../src/report/escape.js';
import { oneLine, plain } from '../../src/report/text.js';
import { awkward, nodesOf, ofType, parse, SEEDED, textOf, UNPRINTABLE } from './parse.js';

// An e-mail address becomes a link to itself, which hides nothing.
const markupIn = (node) =>
  nodesOf(node)
    .slice(1)
    .filter(({ type, url }) => type !== 'text' && type !== 'inlineCode' && !url?.startsWith('mailto:'));
const essence = (text) => text.replace(/[`\s]/g, '');

test.each([
  'test/parser_test.py',
  'a.b-c',
  'foo(bar)',
  '#12',
  'Run `a | b <c> *d*  e` now',
  'items[0] & more',
  'a < b, c > d, e <= f, 2 * 3',
  'C:\\Users\\me',
  '~/code/_build/a__b.ts',
  '--dry-run costs $5!',
  '[blocked] me@example.test',
])('ordinary text is left exactly as it is: %s', (text) => {
  expect(inline(text)).toBe(text);
});

test('a path that would need backslashes becomes code, so that grep still finds it', () => {
  expect(inline('Edit pkg/__init__.py, src/**/*.ts.')).toBe('Edit `pkg/__init__.py`, `src/**/*.ts`.');
});

test('addresses and mentions become code', () => {
  expect(inline('Ask @some/team (https://example.test/a_b_).')).toBe('Ask `@some/team` (`https://example.test/a_b_`).');
});

test.each(['@one@two', 'me@example.test@two', '_@two', '`a`@two'])('no mention is left outside code in %s', (text) => {
  expect(
    ofType(parse(inline(text)), 'text')
      .map(textOf)
      .join(' '),
  ).not.toContain('@two');
});

test('any text in a list item parses back to that text and nothing else', () => {
  fc.assert(
    fc.property(awkward, awkward, (one, other) => {
      const [list, ...after] = parse(`- ${opening(`${one}`) || 'x'} — ${inline(other)}`).children;
      expect(after).toEqual([]);
      expect(list.children).toMatchObject([{ checked: null, children: [{ type: 'paragraph' }] }]);
      expect(markupIn(list.children[0].children[0])).toEqual([]);
      expect(essence(textOf(list))).toBe(essence(`${oneLine(one) || 'x'}—${oneLine(other)}`));
    }),
    SEEDED,
  );
});

test('any text stays in its cell', () => {
  fc.assert(
    fc.property(awkward, (text) => {
      const [first, second, ...more] = ofType(parse(`| a | b |\n|-|-|\n| ${cell(text)} | end |`), 'tableRow')[1]
        .children;
      expect([textOf(second), more, markupIn(first)]).toEqual(['end', [], []]);
      expect(essence(textOf(first))).toBe(essence(oneLine(text)));
    }),
    SEEDED,
  );
});

test('a command in code comes back exactly, also from inside a sentence', () => {
  fc.assert(
    fc.property(awkward.filter(oneLine), (command) => {
      for (const markdown of [`Run ${code(command)} now`, inline(`Run ${code(command)} now`)]) {
        expect(ofType(parse(markdown), 'inlineCode').map(textOf)).toEqual([oneLine(command)]);
      }
    }),
    SEEDED,
  );
});

test('plain removes whole escape sequences, and keeps lines, tabs and every script', () => {
  expect(plain('\x1b[1;31mred\x1b[0m\x1b]8;;http://a\x1b\\link\x1b]8;;\x07\x1b7\u202e\x08\r\n\t語 👩‍💻')).toBe(
    'redlink\n\t語 👩‍💻',
  );
});

test('plain leaves nothing that can move the cursor', () => {
  fc.assert(
    fc.property(fc.oneof(awkward, fc.string({ unit: 'binary' })), (text) => {
      expect(plain(text)).not.toMatch(UNPRINTABLE);
      expect(plain(plain(text))).toBe(plain(text));
    }),
    SEEDED,
  );
});
