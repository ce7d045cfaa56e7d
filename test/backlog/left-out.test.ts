import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { readSettings } from '../../src/home/settings.js';
import { nightshift } from '../support/night.js';
import { makeRepo, scrubbedEnv, tempDir, writeFiles } from '../support/repo.js';
import { itemsIn, read, titlesOf } from './support.js';

const backlogOf = (text, name = 'TODO.md') => read({ [name]: text }, { tasks: [name] });
const reasonsOf = ({ leftOut }) => Object.fromEntries(leftOut.map(({ title, reason }) => [title, reason]));

const TOPICS = [
  'Email template',
  'History feature',
  'Chart legend',
  'Archive feature',
  'API key',
  'Blocked users',
  'Waiting room',
  'Phase 2 (80% complete)',
  'Import (3/5 done)',
];

test.each(TOPICS)('boxes and plain items are tasks under "%s", as a heading, a label or a bullet', async (name) => {
  for (const text of [`## ${name}\n- [ ] A\n- B\n`, `${name}:\n- [ ] A\n- B\n`])
    expect(await backlogOf(`# Work\n${text}`)).toMatchObject({ items: [{ title: 'A' }, { title: 'B' }], leftOut: [] });
  expect(await itemsIn(`- ${name}\n  - [ ] A\n`)).toMatchObject([{ title: name, body: '- [ ] A' }]);
  expect(await itemsIn(`* ${name}\n** TODO A\n`, 'TODO.org')).toMatchObject([{ title: 'A' }]);
  expect(await itemsIn(`# ${name}\n- [ ] A\n`, 'docs/plans/a.md')).toMatchObject([{ title: name }]);
});

test.each(['History', 'Changelog', 'Key', 'Contents', 'Release notes'])(
  'only a box is a task under "%s"',
  async (name) => {
    expect(titlesOf(await backlogOf(`## ${name}\n- [ ] A\n- B\n`))).toEqual(['A']);
  },
);

test.each([
  ['## Done\n- [ ] X\n', 'under "Done"'],
  ['## Legend\n- [ ] X\n', 'under "Legend"'],
  ['## Out of scope\n### More\n- [ ] X\n', 'under "Out of scope"'],
  ['## On hold\n- [ ] X\n', 'under "On hold"'],
  ['## Search (deferred)\n- X\n', 'under "Search (deferred)"'],
  ['**Waiting for legal:**\n- [ ] X\n', 'under "Waiting for legal"'],
  ['## Phase 2\n**Status:** On hold\n- [ ] X\n', 'whose status is "On hold"'],
  ['## Notes\n- X\n', 'has no box'],
  ['- [x] Old\n  - [ ] X\n', 'part of "Old"'],
  ['## 1. Old ✅\n- [ ] X\n', 'part of "Old ✅"'],
  ['- [ ] ~~X~~\n', 'struck out'],
  ['- [-] X\n', 'cancelled'],
  ['- [❌] X\n', 'cancelled'],
  ['- [ ] X\n  Status: blocked\n', 'status is "blocked"'],
  ['## 1. X\nStatus: ⏸️ Paused until May\n', 'Paused until May'],
  ['- [X](https://example.com/x)\n', 'only a link'],
  ['```\n- [ ] X\n```\n', 'code block'],
  ['Text\n\n    - [ ] X\n', 'indented'],
  ['> - [ ] X\n', 'quotation'],
  ['<!-- - [ ] X -->\n', 'comment'],
  ['%%\n- [ ] X\n%%\n', '%% comment'],
  ['%% - [ ] X %%\n', '%% comment'],
  ['<ul><li><input type="checkbox"> X</li></ul>\n', 'HTML'],
  ['| Task | Status |\n|-|-|\n| X | On hold |\n', 'status is "On hold"'],
  ['| Task | Status |\n|-|-|\n| X | 🚫 Blocked |\n', 'Blocked'],
  ['| Task | Status |\n|-|-|\n| X | 🟣 |\n\nSigns: 🟢 done, 🟣 on hold\n', 'on hold'],
])('in %j, X is left out, and the reason has %j', async (text, reason) => {
  const backlog = await backlogOf(`- [ ] A\n\n# Work\n${text}`);
  expect(titlesOf(backlog)).toEqual(['A']);
  expect(reasonsOf(backlog)).toEqual({ X: expect.stringContaining(reason) });
  expect(backlog.items[0].body).toBe('');
});

test.each([
  ['TODO.md', '- [ ] X (on hold)\n', 'on hold'],
  ['TODO.md', '- [ ] [BLOCKED] X\n', 'BLOCKED'],
  ['TODO.org', '* WAITING X\n', 'WAITING'],
  ['TODO.org', '* DONE Old\n** TODO X\n', 'part of "Old"'],
  ['TODO.org', '* Old :ARCHIVE:\n** TODO X\n', 'stands under'],
  ['TODO.org', '* TODO COMMENT X\n', 'comment'],
  ['TODO.org', '#+begin_example\n- [ ] X\n#+end_example\n', 'block'],
  ['todo.txt', '(A) X t:2999-01-01\n', '2999-01-01'],
  ['todo.txt', '(A) X:\n', 'label'],
  ['TODO', 'FIX X TODAY\n', 'capitals'],
  ['tasks/a.md', '---\ntitle: X\nstatus: On Hold\n---\n', 'On Hold'],
  ['tasks/a.md', '---\ntitle: X\nstatus: todo\ndependencies:\n  - id: 3\n---\n', '`dependencies`'],
  ['tasks/X.md', '+++\ntitle = "Y\nstatus = "done"\n+++\n', 'front matter cannot be read'],
])('%s holding %j has no task, and says why', async (name, text, reason) => {
  expect(await backlogOf(text, name)).toMatchObject({
    items: [],
    leftOut: [{ title: expect.stringContaining('X'), reason: expect.stringContaining(reason) }],
  });
});

test.each([
  ['TODO.md', '- [ ] Replace <b> with <strong>\n', ['Replace <b> with <strong>']],
  ['TODO.md', '- [ ] Turn <b>x</b> into <em>x</em>, and drop <br>\n', ['Turn <b>x</b> into <em>x</em>, and drop <br>']],
  ['TODO.md', '- [ ] Strip <!-- notes --> from pages <!-- id: 4 -->\n', ['Strip <!-- notes --> from pages']],
  ['.kiro/specs/login/tasks.md', '- [x] 1. One\n- [ ]* 2. Two\n', ['2. Two']],
  ['TODO.md', '| Task | Status |\n|-|-|\n| A | Open |\n| no | Do not start |\n| no | Pending legal |\n', ['A']],
  ['TODO.md', '- [ ] <del> has no style\n- [ ] <b>Bold</b> start\n', ['<del> has no style', 'Bold start']],
  [
    'TODO.md',
    '- [ ] Lint src/**/*.ts and lib/**/*.js\n- [ ] **Do** 2*3*4\n',
    ['Lint src/**/*.ts and lib/**/*.js', 'Do 2*3*4'],
  ],
  [
    'TODO.md',
    '- [ ] A %% ask first %%\n- [ ] Escape %%\n- [ ] Print `%%` as %%\n',
    ['A', 'Escape %%', 'Print `%%` as %%'],
  ],
  ['TODO.md', '```mermaid\n%% flow\n```\n- [ ] A\n\n%% kanban:settings\n```\n{}\n```\n%%\n- [ ] B\n', ['A', 'B']],
  ['TODO.md', '- [ ]\n  A\n- [guide](guide.md)\n  - [ ] B\n', ['A', 'B']],
  ['TODO.md', '## 1. A\n- [x] one\n- [o] two\n## 2. B\n```\nstatus: done\n```\n', ['A', 'B']],
  ['TODO.md', '- [✅] no\n- [×] no\n- [/] A\n- [o] B\n', ['A', '[o] B']],
  ['TODO.md', '| Area | Work |\n|-|-|\n| CLI | [ ] A |\n| CLI | [x] no |\n', ['A']],
  ['TODO.md', '| Task | Status |\n|-|-|\n| A | In progress (50% complete) |\n| no | **Done** |\n', ['A']],
  ['TODO.md', 'Marks: `[-]` in progress\n\n- [-] A\n', ['A']],
  ['.kiro/specs/login/tasks.md', '# Implementation Plan\n- [x] 1. One\n- [-] 2. Two\n', ['2. Two']],
  ['specs/login/tasks.md', '# Implementation Plan\n- [x] 1. One\n  - [x] 1.1 A\n  - [-] 1.2 B\n', ['login']],
  ['TODO.org', '* TODO A\n- [ ] step\n* Chores\n- [ ] B\n- [-] C\n* DONE no\n', ['A', 'B', 'C']],
  ['tasks/a.md', '---\ntitle: no\ncompleted: 2026-03-01\n---\n', []],
])('%s holding %j has the tasks %j', async (name, text, expected) => {
  const { items, verdicts } = await backlogOf(text, name);
  expect([items.map(({ title }) => title), verdicts]).toEqual([expected, []]);
});

test('a status that is not known is shown, and passed to the planner', async () => {
  expect(await itemsIn('---\ntitle: A\nstatus: Simmering\n---\n', 'tasks/a.md')).toMatchObject([
    { explicit: false, body: 'Its status: Simmering', remarks: [expect.stringContaining('"Simmering"')] },
  ]);
});

test('a %% comment that is left open is warned of, and holds no field', async () => {
  const { items, verdicts } = await backlogOf('- [ ] A\n  %% Done when: `make x` %%\n\n%% later\n- [ ] B\n');
  expect(items).toMatchObject([{ title: 'A', doneWhen: undefined }]);
  expect(verdicts).toMatchObject([{ text: expect.stringContaining('TODO.md:4'), repair: 'Close it with: %%' }]);
});

test('U+FFFD is text like any other, and only bytes that are not UTF-8 are warned of', async () => {
  expect(await backlogOf('- [ ] Show \ufffd\n')).toMatchObject({ items: [{ title: 'Show \ufffd' }], verdicts: [] });
  expect((await backlogOf(Buffer.from('- [ ] Café\n', 'latin1'))).verdicts).toHaveLength(1);
  const { profile } = makeRepo({ 'nightshift.yaml': '# \ufffd\nenv: {SIGN: \ufffd}\n' }, { origin: false });
  expect(await readSettings(profile())).toEqual({ env: { SIGN: '\ufffd' } });
});

test('a settings file that cannot be read is refused, and not taken for none', async () => {
  const { repo, profile } = makeRepo(undefined, { origin: false });
  symlinkSync('gone.yaml', join(repo, 'nightshift.yaml'));
  await expect(readSettings(profile())).rejects.toThrow('nightshift.yaml cannot be read');
});

test('a folder that cannot be listed is named, and the other sources still read', async () => {
  const repo = tempDir();
  writeFiles(repo, { 'docs/a.md': '' });
  symlinkSync('plans', join(repo, 'docs/plans'));
  const backlog = await read({ 'TODO.md': '- [ ] A\n' }, { repo, sources: ['TODO.md', 'docs/plans/*.md'] });
  expect(backlog).toMatchObject({
    items: [{ title: 'A' }],
    verdicts: [{ text: expect.stringMatching(/^docs\/plans cannot be read \(ELOOP/) }],
  });
});

test('what is open in a skipped folder or file is named, and a task about a template is no template', async () => {
  const backlog = await read({
    'docs/plans/email-template.md': '# Email\n- [ ] step\n',
    'docs/plans/template.md': '# Blank\n- [ ] step\n',
    'docs/plans/README.md': '# About plans\n',
    'docs/plans/old/a.md': '# Forgotten\n- [ ] step\n',
    'docs/plans/.drafts/a.md': '# Hidden\n- [ ] step\n',
    'docs/plans/completed/a.md': '# Finished\n- [x] step\n',
  });
  expect(titlesOf(backlog)).toEqual(['Email']);
  expect(reasonsOf(backlog)).toEqual({
    Blank: expect.stringContaining('template.md'),
    Forgotten: expect.stringContaining('old/'),
    Hidden: expect.stringContaining('.drafts/'),
  });
});

const card = (id, status, dependencies = []) =>
  `---\nid: ${id}\ntitle: Card ${id}\nstatus: ${status}\ndependencies: [${dependencies}]\n---\n`;

test.each([['backlog/tasks'], ['backlog/tasks/*.md'], ['backlog']])(
  "with the source %s, a card's dependencies are found where finished cards are moved to",
  async (source) => {
    const cards = {
      'backlog/completed/back-1.md': card('BACK-1', 'Done'),
      'backlog/completed/back-2.md': card('BACK-002', 'In Progress'),
      'backlog/archive/tasks/back-3.md': card('BACK-3', 'To Do'),
      'backlog/tasks/back-4.md': card('BACK-4', 'To Do', ['back-1', 'task-2']),
      'backlog/tasks/back-5.md': card('BACK-5', 'To Do', ['BACK-3']),
      'backlog/tasks/back-6.md': card('BACK-6', 'To Do', [4]),
      'backlog/tasks/back-7.md': card('BACK-7', 'Blocked'),
      'backlog/tasks/back-8.md': card('BACK-8', 'To Do', ['BACK-7']),
    };
    const { items, verdicts } = await read(cards, { sources: [source] });
    expect(verdicts).toEqual([]);
    expect(items.map(({ dependsOn, held }) => held ?? dependsOn)).toEqual([
      [],
      'Comes after "Card BACK-3", which is open and left out',
      [1],
      'Comes after "Card BACK-7", which is open and left out',
    ]);
  },
);

test('tasks says what it leaves out and how it reads each Done when:, and --json stays a list of tasks', async () => {
  const [cwd, env] = [tempDir(), scrubbedEnv()];
  const text =
    '- [ ] A\n  Done when: tests pass with `npm test`\n- [ ] B\n  Done when: clean calls `rm -rf build`\n## Done\n- [ ] X\n';
  writeFiles(cwd, { 'notes.md': text });
  const run = (...flags) => nightshift(['tasks', 'notes.md', ...flags], { cwd, env });
  const reason = 'It stands under "Done", which says that it is finished';
  const { stdout } = await run();
  expect(stdout).toMatch(/Runs: npm test\n.*\n.*\n.*Read as prose/);
  expect(stdout).toContain(`Left out\n  X  (notes.md:6): ${reason}`);

  const json = await run('--json');
  expect(JSON.parse(json.stdout).map(({ command }) => command)).toEqual(['npm test', undefined]);
  expect(json.stderr).toContain(reason);
  expect(JSON.parse((await run('--json', '--left-out')).stdout)).toEqual([
    { title: 'X', source: 'notes.md:6', reason },
  ]);
});

test('every open box is a task, is in the text of one, or is named as left out', async () => {
  const names = fc.constantFrom(
    ...TOPICS,
    'Done',
    'Legend',
    'Notes',
    'On hold',
    '1. Work',
    'Step 1',
    'Template',
    'To do',
  );
  const lead = fc.constantFrom(
    '- ',
    '* ',
    '1. ',
    '',
    '-',
    '  - ',
    '    - ',
    '\t- ',
    '> - ',
    '- - ',
    '## ',
    '• ',
    '%% - ',
  );
  const mark = fc.constantFrom('[ ]', '[ ]', '[ ]', '[]', '[/]', '[-]', '[o]', '☐');
  const text = fc.constantFrom('@', '**@**', '~~@~~', '@ (done)', '@ (on hold)', '[@](a.md)', '<b> @', '= @', '@ %%');
  const line = fc.oneof(
    { weight: 6, arbitrary: fc.tuple(lead, mark, text).map(([a, b, c]) => `${a}${b} ${c}`) },
    fc.tuple(fc.constantFrom('# ', '## ', '### ', '- ', '* ', '** ', ''), names).map((parts) => parts.join('')),
    names.map((name) => `${name}:`),
    fc.constantFrom(
      '',
      '',
      '```',
      '<!--',
      '-->',
      '%%',
      '---',
      '<details>',
      '</details>',
      'Status: done',
      'Some prose.',
    ),
    fc.constantFrom('- [x] Old', '* DONE Old', '#+begin_src', '#+end_src', '- [a](a.md)', '> [!todo]', 'status: open'),
    fc.constantFrom('\n| A | B |\n|-|-|\n| [ ] | @ |', '\n| Icon | Meaning |\n|-|-|\n| [ ] | @ |', '| | [ ] @ |'),
  );
  const file = fc.constantFrom('TODO.md', 'TODO.md', 'TODO', 'todo.txt', 'TODO.org', 'PLAN.md', 'docs/plans/a.md');
  const repo = tempDir();
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 14, size: 'max' }), file, async (lines, name) => {
      let count = 0;
      const content = lines.join('\n').replaceAll('@', () => `box${++count}x`);
      const { items, leftOut } = await read({ [name]: content }, { tasks: [name], repo });
      const told = JSON.stringify([items.map(({ title, body }) => [title, body]), leftOut.map(({ title }) => title)]);
      for (let box = 1; box <= count; box++) expect(told).toContain(`box${box}x`);
      for (const { reason } of leftOut) expect(reason).toMatch(/^\w/);
    }),
    { seed: 3, numRuns: Number(process.env.RUNS ?? 500) },
  );
});
