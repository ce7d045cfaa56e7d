import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { encodings, itemsIn } from './support.js';

const titles = async (text, name?) => (await itemsIn(text, name)).map(({ title }) => title);

test.each([
  ['checkboxes', 'TODO.md', '- [ ] A\n* [X] no\n+ [ ] B\n  - [ ] nested\n- [-] no\n-[ ] C\n[ ] D\n'],
  ['plain and numbered lists', 'TODO.md', '1. A\n  - nested\n2) B\n\n• C\n- ~~no~~ (why)\n- no (done)\n- D\n'],
  ['kanban', 'TODO.md', '# Board\n## To do\n- A\n- B\n## Doing\n- C\n## Done ✓\n- [ ] no\n## Not done\n- D\n'],
  ['bullets as sections', 'TODO.md', '- Todo\n  - A\n  - B\n- Done:\n  - no\n- Later\n  - C\n  - D\n'],
  ['lines as sections', 'TODO', 'Soon:\n\t* A\n\t* B\n\nDone:\n\t* no\n\nBUGS\n    - C\n    - D\n'],
  [
    'numbered headings',
    'TODO.md',
    '## 1. A\n- [ ] step\n## 2. no\n- [x] step\n## 3. B\n## 4. no ✅\n## 5. C\n## 6. D\n',
  ],
  [
    'headings over prose',
    'TODO.md',
    '# Work\n## Overview\nx\n## A\nx\n## B\nx\n## no\nStatus: done\n## C\nx\n## D\nx\n',
  ],
  [
    'a table',
    'ROADMAP.md',
    '|#|Name|Status|\n|-|-|-|\n|1|A|todo|\n|2|no|✅|\n|3|B||\n|4|no|Done|\n|5|C|not done|\n|6|D|🚧|\n',
  ],
  ['bare lines', 'TODO', 'Soon:\nA one\nB one\n  detail\n\nTODO: C\n- detail\n\nD one\n'],
  ['todo.txt', 'todo.txt', '(A) 2026-01-02 A\nx 2026-01-03 no\nB\n\n(B) C\nD\n'],
  [
    'org-mode',
    'TODO.org',
    '#+TODO: NEW | GONE\n* Area\n** TODO [#A] A :tag:\n*** TODO step\n** DONE no\n* NEW B\n* GONE no\n#+begin_src\n* TODO no\n#+end_src\n* NEXT C\n* TODO D [0/2]\n',
  ],
  ['an outline', 'TODO', '* Lexer\n** A\n** B\n* Parser\n** C\n   Detail\n** D\n'],
  [
    'examples and legends',
    'TODO.md',
    '## Legend\n- [ ] no\n## Work\n```\n- [ ] no\n```\n<!--\n- [ ] no\n-->\n- [ ] A\n- [ ] B\n\n**Acceptance criteria:**\n- [ ] no\n## Notes\n- no\n- [ ] C\n## More\n- [guide](guide.md)\n- [ ] D\n',
  ],
  ['boxes typed loosely', 'TODO.md', '- [  ] A\n- [ x] no\n- [x ] no\n- ［ ］ B\n- ［x］ no\n- [] C\n+\t[ ]\tD\n'],
  ['labels with no blank line', 'TODO', 'Work:\n\t- A\n\t- B\nArchive:\n\t- no\nHome:\n\t- C\n\t- D\n'],
  [
    'folds',
    'TODO.md',
    '- A\n\n<details>\n<summary><b>Completed</b></summary>\n\n- no\n\n</details>\n\n- B\n\n<details><summary>Later</summary>\n\n- C\n- D\n</details>\n',
  ],
  ['placeholders', 'TODO.md', '- [ ] = open\n- (none)\n- TBD\n- [ ] ...\n- Nothing here yet.\n- A\n- B\n- C\n- D\n'],
  [
    'bold lines over prose',
    'TODO.md',
    '**A**\nWhy.\n\n**no** ✅\nWhy.\n\n**B**\nWhy.\nHow.\n\n**C one**\n\n**D**\nx\n',
  ],
  ['a column of boxes', 'TODO.md', '| | What |\n|-|-|\n|[ ]|A|\n|[x]|no|\n|[ ]|B|\n|[ ]|C|\n|[ ]|D|\n'],
  [
    'statuses in words',
    'TODO.md',
    '|Task|Status|\n|-|-|\n|A|Partly done|\n|no|Done by the team|\n|B|Not started|\n|C|In progress|\n|D|To be done in May|\n',
  ],
  ['underlined sections', 'TODO', 'Open\n~~~~\n\n#. A\n#. B\n\nDone\n~~~~\n\n* no\n\nNext\n~~~~\n\n* C\n* D\n'],
  [
    'fields on the line',
    'TODO.md',
    '- [ ] A — done when: `make a`\n- [ ] B (after: A)\n- [ ] C, **Done when:** it runs\n- [ ] D (After: A, B)\n',
  ],
  [
    'lists straight after HTML',
    'TODO.md',
    '<img src="a.png">\n- [ ] A\n\n<details>\n<summary>Later</summary>\n- [ ] B\n</details>\n\n<details><summary>Done</summary>\n- no\n</details>\n- [ ] C\n\n<!--\n<br>\n- [ ] no\n-->\n<br>\n- [ ] D\n',
  ],
  [
    'callouts',
    'TODO.md',
    '> [!todo] Soon\n> - [ ] A\n> - [x] no\n\n> [!NOTE]\n> - [ ] no\n\n- [ ] B\n- [ ] C\n- [ ] D\n',
  ],
  [
    'dated Done sections',
    'TODO.md',
    '- A\n- CANCELED no\n## Done this week\n- no\n## Fixed in March\n- no\n## Not doing\n- no\n## Complete this week\n- B\n- C\n- D\n',
  ],
  [
    'bare lines under labels',
    'TODO',
    'A one\nDONE:\nno one\n\nno two\nLater:\n  B one\n    detail\n  C one\n\nDone\n  no one\nNext:\nD one\n',
  ],
  ['prose between lists', 'TODO.md', '## About\nx\n## Lexer\n- A\n- B\n## C\nWhy.\n## Empty\n## CLI\n- D\n'],
  [
    'sections with nothing to do',
    'TODO.md',
    '## Lexer\n- A\n- B\n## Blocked\n_None yet._\n## Frontend\n<!-- x -->\n## Layout\n```\n- no\n```\n## CLI\n- C\n- D\n',
  ],
  ['rules around a list', 'TODO.md', '---\nToday:\n- [ ] A\n- [ ] B\n---\n- [ ] C\n- [ ] D\n'],
  [
    'deep nesting',
    'TODO.md',
    `- [ ] A\n${Array.from({ length: 300 }, (_, n) => `${'  '.repeat(n + 1)}- x\n`).join('')}- [ ] B\n  ${'- > '.repeat(500)}x\n- [ ] C\n- [ ] D\n`,
  ],
])('%s give their open tasks and no others', async (_, name, text) => {
  expect((await titles(text, name)).map((title) => title.replace(' one', ''))).toEqual(['A', 'B', 'C', 'D']);
});

test('a one-word task in plain text hides none after it', async () => {
  expect(await titles('Write docs\nChangelog\nFix login\n', 'TODO')).toEqual(['Write docs', 'Changelog', 'Fix login']);
});

test('words for "done" inside a title or a sentence finish nothing', async () => {
  const text =
    '## Complete the parser\nThe lexer is complete: see the log.\n- Mark jobs done\n- Fixed-width fonts\n## ✅ Tasks\n- [ ] Show ✅\n';
  expect(await titles(text)).toEqual(['Mark jobs done', 'Fixed-width fonts', 'Show ✅']);
});

test('a file with front matter is one task, until its status says that it is done', async () => {
  const text = (status) => `---\ntitle: Export: as CSV\nstatus: ${status}\n---\n## Acceptance criteria\n- [ ] Quotes\n`;
  expect(await itemsIn(text('To Do'), 'tasks/7.md')).toMatchObject([{ title: 'Export: as CSV', explicit: true }]);
  expect(await titles(text('Done'), 'tasks/7.md')).toEqual([]);
});

test.each([
  ['tasks/a.md', '---\ntitle: Export\n---\n- as CSV\n- quickly\n', ['Export']],
  ['notes/a.md', '---\ntitle: Export\ndone: true\n---\n- as CSV\n', []],
  ['docs/a.md', '---\ntitle: Next\n---\n- Export\n- Import\n', ['Export', 'Import']],
  ['notes/a.md', '+++\ntitle = "Export"\nstatus = "open"\nday = 2026-03-01\n+++\n- as CSV\n', ['Export']],
  ['notes/a.md', '+++\ntitle = "Export"\ndone = true\n+++\n- as CSV\n', []],
  ['notes/a.md', '\n---\n\n# A comment\ntitle: Export \nstatus: open\n---\n- as CSV\n', ['Export']],
  ['notes/a.md', '+++\ntitle = Export\nstatus = done\n+++\n- as CSV\n', []],
  ['PLAN.md', '# Plan: use Redis\n## Phase 1\n- [ ] Wrap it\n## Phase 2\n- [ ] Switch\n', ['Plan: use Redis']],
  ['PLAN.md', '# Move to ESM\n## Steps\n1. Rename the files\n2. Fix the imports\n', ['Move to ESM']],
  [
    'TODO.md',
    '- [ ] Nothing happens on save\n- [ ] 🐛\n- [ ] One<br>two\n',
    ['Nothing happens on save', '🐛', 'One two'],
  ],
])('%s holding %j has the tasks %j', async (name, text, expected) => {
  expect(await titles(text, name)).toEqual(expected);
});

test('a step-by-step plan is one task, until its steps are ticked', async () => {
  const text = (box) => `# Cache the index\n## Task 1: Write\n- [x] one\n## Task 2: Read\n- [${box}] two\n`;
  const [plan, ...others] = await itemsIn(text(' '), 'docs/plans/cache.md');
  expect([plan.title, others]).toEqual(['Cache the index', []]);
  expect(plan.body).toContain('Task 2: Read');
  expect(await titles(text('x'), 'docs/plans/cache.md')).toEqual([]);
});

test('a title is one short line, and the body keeps the rest', async () => {
  const long = 'word '.repeat(100).trim();
  const [first, second] = await itemsIn(
    `## Parser\n- [ ] **Fix** \`a*b\` in __init__.py\u001b[2J\n  More.\n- [ ] ${long}\n`,
  );
  expect(first).toMatchObject({ title: 'Fix `a*b` in __init__.py', body: 'More.\n\nListed under: Parser' });
  expect(second.title).toHaveLength(200);
  expect(second.body).toContain(long);
});

test.each(Object.keys(encodings))('a file saved with %s reads as the clean one does', async (name) => {
  const text = '# 待办\n\n- [ ] 修复解析器\n  Done when: `npm test`\n- [x] Old\n- [ ] Café\n  After: 修复解析器\n';
  expect(await itemsIn(encodings[name](text))).toEqual(await itemsIn(text));
});

test('any jumble of Markdown reads into well-formed items', async () => {
  const pieces = [
    '- ',
    '[ ] ',
    '[x] ',
    '\n',
    '\n\n',
    '  ',
    '\t',
    '# ',
    '## 1. ',
    '```',
    '|',
    '---',
    '> ',
    'After: ',
    'a',
    'Done',
    '~~',
    '<!--',
    '* TODO ',
    'status: ',
    '😀',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: 'max' }).map((all) => all.join(''));
  await fc.assert(
    fc.asyncProperty(
      text,
      fc.constantFrom('TODO.md', 'TODO', 'todo.txt', 'a.org', 'plans/a.md'),
      async (content, name) => {
        const items = await itemsIn(content, name);
        expect(new Set(items.map(({ key }) => key)).size).toBe(items.length);
        for (const { title } of items) expect(title).toMatch(/^.{1,200}$/);
      },
    ),
    { seed: 1, numRuns: 150 },
  );
});

const REAL = process.env.TASK_FILES ?? '../shared/task-files';
const folders = existsSync(REAL) ? readdirSync(REAL).filter((name) => /^\d/.test(name)) : [];
(folders.length > 0 ? test : test.skip)('real task files read as labelled', async () => {
  for (const folder of folders) {
    const { source, open, notOpen, ambiguous } = JSON.parse(readFileSync(join(REAL, folder, 'expected.json'), 'utf8'));
    const file = readdirSync(join(REAL, folder)).find((name) => name !== 'expected.json');
    const found = await titles(readFileSync(join(REAL, folder, file)), source.slice(source.indexOf(' ') + 1));
    const wanted = open.map((piece) => expect.stringContaining(piece));
    expect(found).toEqual(expect.arrayContaining(wanted));

    if (ambiguous) continue;
    expect(found).toEqual(wanted);
    for (const text of notOpen) expect(found.join('\n')).not.toContain(text);
  }
});
