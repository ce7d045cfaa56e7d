import { readFields } from '../../src/backlog/shapes/fields.js';
import { itemsIn } from './support.js';

test.each([
  ['Done when:\n```sh\nnpm test\n```\nUnrelated.', '`npm test`'],
  ['Done when:\n```sh\nmake\nmake clean\n```\n`rm -rf build`', undefined],
  ['Done when: clean runs\n```\nrm -rf build\n```', 'clean runs'],
  ['For example:\n\n    Done when: `rm -rf build`', undefined],
  ['- Goal\n    - Done when: `npm test`', '`npm test`'],
  ['<pre>\nDone when: `rm -rf build`\n</pre>', undefined],
  ['> Done when: `rm -rf build`\n\nThat was the old check.', undefined],
  ['<!-- say how -->\nDone when:\n<!-- a command -->\n`npm test`', '`npm test`'],
])("in an issue's body %j, Done when: is %j", (body, doneWhen) => {
  expect(readFields(body, { skipQuotes: true }).doneWhen).toBe(doneWhen);
});

test('a field is not read from a code span in a title', async () => {
  expect(await itemsIn('- [ ] Document `x. Done when: y` lines\n')).toMatchObject([
    { title: 'Document `x. Done when: y` lines', doneWhen: undefined },
  ]);
});

test('an After: that makes no dependency says how it was read', async () => {
  const items = await itemsIn(
    [
      '- [x] Old parser',
      '- [ ] A\n  After: parser',
      '- [ ] B\n  Before: 2 s\n  After: A',
      '- [ ] C\n  After:\n  ![shot](after.png)',
    ].join('\n'),
  );
  expect(items.map(({ dependsOn, held, remarks }) => [dependsOn, held, remarks])).toEqual([
    [[], undefined, ['After: "Old parser", which is finished']],
    [[], undefined, [expect.stringContaining('"After: A" is read as a comparison')]],
    [[], undefined, [expect.stringContaining('comparison')]],
  ]);
});

test('a title whose escapes Markdown would swallow also reaches the agent as it was typed', async () => {
  const items = await itemsIn('- [ ] Match \\d+\\.\\d+\n- [ ] Decode &amp; too\n- [ ] Keep `\\.` and R&D\n');
  expect(items.map(({ body }) => body)).toEqual(['As typed: Match \\d+\\.\\d+', 'As typed: Decode &amp; too', '']);
});
