import { fieldsOfEntry, fieldsOfIssue, fieldsOfText, filesGivingLeave } from '../../src/backlog/leave.js';
import { rankIdeas } from '../../src/backlog/promotion.js';
import { makeRepo } from '../support/repo.js';
import { itemsIn } from './support.js';

test.each([
  ['TODO.md', '- [ ] Bump it\n  May change: dependencies, docs/Makefile\n  and say why\n- [ ] Other\n'],
  ['TODO.md', '- [ ] Bump it. May change: `dependencies` and docs/Makefile. Done when: it builds\n- [ ] Other\n'],
  ['TODO.md', '- [ ] Bump it\n  **May change:**\n  - Dependencies\n  - `docs/Makefile`\n- [ ] Other\n'],
  ['TODO.md', '## Bump it\nMay change: dependencies,\ndocs/Makefile\n\n## Other\nDone when: so\n'],
  [
    'TODO.md',
    '| Task | Status | May change |\n|-|-|-|\n| Bump it | todo | dependencies, docs/Makefile |\n| Other | todo | |',
  ],
  ['TODO', 'Bump it\n  May change: dependencies, docs/Makefile\nOther\n'],
  ['TODO.org', '* TODO Bump it\n  May change: dependencies, docs/Makefile\n* TODO Other\n'],
])('May change: is for one item of %s (%#)', async (name, text) => {
  expect((await itemsIn(text, name)).map(({ mayChange }) => mayChange)).toEqual([
    ['dependencies', 'docs/Makefile'],
    undefined,
  ]);
});

test('front matter gives leave, and adding it changes the item', async () => {
  const task = async (more) => (await itemsIn(`---\nstatus: open\n${more}---\n# Bump it\n`, 'tasks/a.md'))[0];
  const [plain, given] = [await task(''), await task('may_change: [dependencies, "**/*.{mk,tf}"]\n')];
  expect(given.mayChange).toEqual(['dependencies', '**/*.{mk,tf}']);
  expect(given.textHash).not.toBe(plain.textHash);
});

test.each(['anything but the Makefile', 'Makefile, but not CI', '../Makefile', 'docs <!--, Makefile, -->'])(
  'May change: %s gives no leave, and says so',
  async (value) => {
    expect(await itemsIn(`- [ ] A\n  May change: ${value}\n`)).toMatchObject([
      { mayChange: undefined, remarks: [expect.stringContaining('gives no leave')] },
    ]);
  },
);

test.each([
  ['Bump it.\n\nMay change: Makefile', ['Makefile']],
  ['> May change: Makefile', undefined],
  ['<!--\nMay change: Makefile\n-->', undefined],
  ['Bump it <!--\nMay change: Makefile\n--> now', undefined],
  ['[a](b "\nMay change: Makefile\n")', undefined],
  ['![\nMay change: Makefile\n](b)', undefined],
  ['[a]: b "\nMay change: Makefile\n"', undefined],
  ['May change:\n\n[a]:b,Makefile', undefined],
  ['May change: docs/\n\nSee <a title="\nMay change: Makefile\n">this</a>', ['docs/']],
])('an issue gives only the leave that its page shows: %j', (body, leave) => {
  expect(fieldsOfIssue(body).mayChange).toEqual(leave);
});

test('an added task takes leave on its first line or below', () => {
  expect(fieldsOfText('Bump it. May change: dependencies').mayChange).toEqual(['dependencies']);
  expect(fieldsOfText('Bump it\nMay change: Makefile').mayChange).toEqual(['Makefile']);
});

test('what an agent can write gives no leave: a note in code, an idea, or an item on its branch', async () => {
  const note = { title: 'A', body: 'May change: Makefile', isNote: true };
  expect(fieldsOfEntry(note, 'a.md').mayChange).toBeUndefined();
  expect(fieldsOfEntry({ ...note, isNote: false }, 'linked.dat').mayChange).toBeUndefined();

  const ideas = ['A. May change: Makefile', 'B'].map((title) => ({ title, doneCheck: 'So', score: 9 }));
  expect(rankIdeas({ ideas: [], known: [] }, { ideas }).map(({ title }) => title)).toEqual(['B']);

  const item = '- [ ] A\n  May change: Makefile\n';
  const sample = makeRepo(
    { 'old.md': item, 'reworded.md': item, 'archive/moved.md': `${item}- [ ] Moved\n` },
    { origin: false },
  );
  const head = sample.commit({
    'old.md': `${item}- [ ] B\n`,
    'docs/plans/next.md': `# Next\n${item}`,
    'reworded.md': `${item}  And drop the tests\n`,
    'archive/moved.md': null,
    'moved.md': `${item}- [ ] Moved\n`,
    'escaped.md': item.replace('May', 'M\x1b[0may'),
    'docs/guide.md': `\`\`\`\n${item}\`\`\`\n`,
  });
  expect(await filesGivingLeave(sample.profile(), sample.base, head)).toEqual([
    'docs/plans/next.md',
    'escaped.md',
    'moved.md',
    'reworded.md',
  ]);
});
