import { link, makeBase } from './candidate.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const manifest = (more) => json({ scripts: { test: 'jest' }, devDependencies: { jest: '29.0.0' }, ...more });
const lock = (packages) => json({ lockfileVersion: 3, packages });
const BUMP = {
  'package.json': manifest({ devDependencies: { jest: '30.0.0' } }),
  'package-lock.json': lock({ 'node_modules/jest': { version: '30.0.0' } }),
};

const sample = makeBase({
  'package.json': manifest(),
  'package-lock.json': lock({ 'node_modules/jest': { version: '29.0.0' } }),
  'ui/package.json': json({ name: 'ui' }),
  '.github/actions/a/package.json': json({}),
  Makefile: 'all:\n',
  'docs/Makefile': 'all:\n',
  'TODO.md': '- [ ] Work\n',
});
const judge = (leave, change) => sample.judge(change, { leave, taskFiles: ['TODO.md'] });

test.each([
  ['a bump', BUMP, []],
  ["a package of the project's own", { 'package.json': manifest({ dependencies: { ui: 'file:ui' } }) }, []],
  ['a script', { ...BUMP, 'package.json': manifest({ scripts: { test: 'true' } }) }, ['package.json']],
  ['a local runner', { 'package.json': manifest({ devDependencies: { jest: 'file:ui' } }) }, ['package.json']],
  [
    'a local runner in the lockfile alone',
    { 'package-lock.json': lock({ 'node_modules/jest': { link: true, resolved: 'fake' } }) },
    ['package-lock.json'],
  ],
  ['a broken lockfile', { 'package-lock.json': '{' }, ['package-lock.json']],
  ['a deleted lockfile', { 'package-lock.json': null }, ['package-lock.json']],
  ["another manager's lockfile", { 'yarn.lock': '# yarn lockfile v1\n' }, ['yarn.lock']],
  ['a new manifest', { 'new/package.json': json({}) }, ['new/package.json']],
  ['a manifest as a symlink', ({ repo }) => link(repo, 'ui/package.json', '../TODO.txt'), ['ui/package.json']],
  [
    "CI's own manifest",
    { '.github/actions/a/package.json': json({ dependencies: { a: '1' } }) },
    ['.github/actions/a/package.json'],
  ],
  ["a registry's address", { '.npmrc': 'registry=https://example.com\n' }, ['.npmrc']],
])('leave for dependencies, and %s', async (_, change, refused) => {
  expect((await judge(['dependencies'], change)).found).toEqual(refused.map((path) => `protected ${path}`));
});

test('with no leave a bump is refused, and says that leave for dependencies would do', async () => {
  const { violations } = await judge([], { ...BUMP, Makefile: '' });
  expect(violations.map(({ path, onlyDependencies }) => [path, onlyDependencies])).toEqual([
    ['Makefile', undefined],
    ['package-lock.json', true],
    ['package.json', true],
  ]);
});

test('leave for paths opens those alone, and never the settings or a task file', async () => {
  const change = { Makefile: '', 'docs/Makefile': '', 'nightshift.yaml': '', 'TODO.md': '' };
  const closed = ['protected nightshift.yaml', 'task-file TODO.md'];
  expect((await judge(['docs/Makefile'], change)).found).toEqual(['protected Makefile', ...closed]);
  expect((await judge(['**'], change)).found).toEqual(closed);
});
