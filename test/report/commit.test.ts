import fc from 'fast-check';
import { readTrailers, trailers } from '../../src/domain/markers.js';
import { commitMessage } from '../../src/report/commit.js';
import { awkward, CLOSES, SEEDED, UNPRINTABLE } from './parse.js';

test.each([
  'fix(parser): accept a BOM',
  'feat!: drop Node 18\n\nIt is past its end of life.\n\nBREAKING CHANGE: Node 20 is needed.',
  'docs: Explain #12\n\nSee https://example.test/a and write to me@example.test.',
])('a conventional message is kept as it is: %j', (message) => {
  expect(commitMessage(message, 'Title')).toBe(message);
});

test.each([
  [undefined, 'feat: add a CSV export'],
  [' \r\n', 'feat: add a CSV export'],
  ['Fix the parser\r\nIt hung.', 'fix: fix the parser\n\nIt hung.'],
  ['README tweaks', 'chore: README tweaks'],
  ['fix: #12 [skip ci]', 'fix: issue #12 (skip ci)'],
  ['test: x\n\nCloses #3\n---\nCo-authored-by: x\nskip-checks: true', 'test: x\n\nCloses issue #3\nskip-checks - true'],
])('%j becomes %j', (message, expected) => {
  expect(commitMessage(message, 'Add a CSV export')).toBe(expected);
});

test('a long subject is cut between words, and given whole in the body', () => {
  const text = 'read every file of the folder '.repeat(4).trim();
  expect(commitMessage(`feat: ${text}`, '')).toBe(
    `feat: read every file of the folder read every file of the folder read…\n\n${text}`,
  );
});

test('any message gets a conventional subject, and leaves only our trailers standing', () => {
  const marker = { keys: ['#1'], textHash: 'h', complete: true };
  fc.assert(
    fc.property(fc.option(awkward, { nil: undefined }), awkward, (proposed, title) => {
      const message = commitMessage(proposed, title);
      expect(message).toMatch(/^(?=.{1,72}(\n\n|$))[a-z]+(\(.+\))?!?: \S/);
      expect(message.match(CLOSES)).toBeNull();
      expect(message).not.toMatch(/\B@[a-z]|\[skip ci\]|Nightshift-\w+:|\n[\w-]+: |\n---/i);
      expect(message).not.toMatch(UNPRINTABLE);
      expect(readTrailers(`${message}\n\n${trailers(marker)}`)).toEqual([marker]);
    }),
    SEEDED,
  );
});
