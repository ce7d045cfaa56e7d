import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { readBacklog } from '../../src/backlog/read.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';
import { itemsIn, read, titlesOf } from './support.js';

const everywhere = {
  'Roadmap.md': '- Roadmap\n- Far off\n',
  'plan.md': '- [ ] Planned\n',
  'todo.md': '- [ ] Urgent\n',
  TODO: 'Not for Nightshift\n- Private\n',
  'docs/plans/cache.md': '# Cache\n- [ ] step\n',
  'docs/plans/README.md': '# About plans\n',
  'docs/plans/completed/old.md': '# Old\n- [ ] step\n',
  'work/a.md': '- [ ] Elsewhere\n',
};

test('TODO files come first, and shelved and opted-out files are skipped', async () => {
  const backlog = await read(everywhere);
  expect(titlesOf(backlog)).toEqual(['Urgent', 'Planned', 'Cache', 'Roadmap', 'Far off']);
  expect(backlog.files).toEqual(['todo.md', 'TODO', 'plan.md', 'docs/plans/cache.md', 'Roadmap.md']);
});

test('named files and the sources setting take the place of the usual ones', async () => {
  expect(titlesOf(await read(everywhere, { tasks: ['work/a.md', 'work'] }))).toEqual(['Elsewhere']);
  expect(titlesOf(await read(everywhere, { sources: ['work/*.md', 'TODO.md'] }))).toEqual(['Urgent', 'Elsewhere']);
  await expect(read({}, { tasks: ['gone.md'] })).rejects.toMatchObject({ name: 'Refusal' });
  await expect(read({}, { sources: ['../*.md'] })).rejects.toMatchObject({ name: 'Refusal' });
});

test('huge, binary and special files and links out are refused by name, and the others still read', async () => {
  const [repo, outside] = [tempDir(), tempDir()];
  writeFiles(outside, { 'private.md': '- [ ] Private\n' });
  symlinkSync(join(outside, 'private.md'), join(repo, 'TODO.md'));
  execFileSync('mkfifo', [join(repo, 'TODO')]);
  mkdirSync(join(repo, 'TODO.org'));
  const files = { 'PLAN.md': 'x'.repeat(6e6), 'ROADMAP.md': Buffer.from([1, 0, 2]), 'docs/plans/a.md': '- [ ] Fine\n' };
  const backlog = await read(files, { repo });
  expect(titlesOf(backlog)).toEqual(['Fine']);
  expect(backlog.verdicts.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^TODO.md .*out of the repository/),
    expect.stringMatching(/^TODO .*not a regular file/),
    expect.stringMatching(/^PLAN.md .*over 5 MB/),
    expect.stringMatching(/^ROADMAP.md .*binary/),
  ]);
});

test('a data file is refused by name, and not read as lines of text', async () => {
  const { items, verdicts } = await read({ 'tasks.csv': 'Title,Status\nParse,Done\n' }, { tasks: ['tasks.csv'] });
  expect([items, verdicts]).toMatchObject([[], [{ text: expect.stringMatching(/^tasks.csv is refused/) }]]);
});

test.each([
  ['```js\nparse()\n', 'code block'],
  ['~~~\nparse()\n```\n', 'code block'],
  ['```\nparse()\n- [ ] Hidden\n```sh\nmake\n```\n', 'code block'],
  ['<!-- sort these\n', 'comment'],
  ['````md\n```js\n```\n````\n<!-- one -->\n<!--\ntwo\n-->\n', undefined],
  ['  ```\n  parse()\n', undefined],
])('a list that holds %j is warned of an unclosed %s', async (middle, what) => {
  const { verdicts } = await read({ 'TODO.md': `## Work\n- [ ] First\n${middle}- [ ] Last\n` });
  expect(verdicts.map(({ text }) => text)).toEqual(what ? [expect.stringContaining(`TODO.md:3 opens a ${what}`)] : []);
});

test('notes are read where a task file points to them, and only inside the repository', async () => {
  const { root, profile } = makeRepo({
    'TODO.md': 'Also the TODO notes in src/lib/ and ../out.js.\n\n- [ ] Speed up src/other.js\n',
    'src/lib/a.js': 'const s = "TODO: no";\n// TODO: Handle null\n// and undefined\n',
    'src/other.js': '// TODO: no\n',
  });
  writeFiles(root, { 'out.js': '// TODO: no\n' });
  const { items, files } = await readBacklog(profile());
  expect(items).toMatchObject([{ source: 'TODO.md:3' }, { title: 'Handle null', source: 'src/lib/a.js:2' }]);
  expect(files).toEqual(['TODO.md']);
});

test('Done when: and After: are read as written, but not from code or from a comparison', async () => {
  const items = await itemsIn(
    [
      '- [ ] Parse dates, times and zones\n  Done when: `npm test` passes',
      '- [x] Old work',
      '- [ ] Format\n  - **After:** Parse dates, times and zones',
      '- [ ] Export. After: format, old work and parse dates',
      '- [ ] Speed\n  Before: 2 s\n  After: 1 s\n  ```\n  Done when: never\n  ```',
      '- [ ] Ship\n  After: #2, 4',
    ].join('\n'),
  );
  expect(items.map(({ dependsOn }) => dependsOn)).toEqual([[], [1], [2, 1], [], [2, 4]]);
  expect(items.map(({ doneWhen, held }) => doneWhen ?? held).filter(Boolean)).toEqual(['`npm test` passes']);
});

test('an After: that names nothing, or several, holds its item', async () => {
  const text =
    '- [ ] Fix a\n- [ ] Fix b\n- [ ] C\n  After: fix\n- [ ] D\n  After: the launch\n- [ ] E\n  After: issue 9\n';
  const { items, verdicts } = await read({ 'TODO.md': text });
  expect(items.map(({ held }) => held !== undefined)).toEqual([false, false, true, true, true]);
  expect(verdicts.map(({ text }) => text)).toEqual([
    expect.stringContaining('more than one'),
    expect.stringContaining('no task'),
  ]);
});

test('any titles give distinct keys and valid branch names, which do not depend on their lines', async () => {
  const title = fc.oneof(
    fc.string({ unit: 'grapheme', minLength: 1 }),
    fc.constantFrom('修复', 'a..b.lock', '42', 'C++', 'C#', 'fix #1 @me -->'),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(title, { maxLength: 8 }), async (titles) => {
      const text = titles.map((one) => `- [ ] ${one}\n`).join('');
      const [items, moved] = [await itemsIn(text), await itemsIn(`# Todo\n\n${text}`)];
      for (const field of ['slug', 'key']) {
        expect(new Set(items.map((item) => item[field])).size).toBe(items.length);
        expect(moved.map((item) => item[field])).toEqual(items.map((item) => item[field]));
      }
      for (const { slug, key } of items) {
        expect(slug).toMatch(/^(?!\d+$)[a-z0-9]+(-[a-z0-9]+)*$/);
        expect(key).not.toMatch(/[\s#@<>]|--/);
      }
    }),
    { seed: 2, numRuns: 60 },
  );
});
