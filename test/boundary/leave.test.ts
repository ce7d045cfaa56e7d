import { standIn } from '../../src/boundary/stand-ins.js';
import { formatOf } from '../../src/packages/formats.js';
import { link, makeBase } from './candidate.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const manifest = (more) => json({ scripts: { test: 'jest' }, devDependencies: { jest: '29.0.0' }, ...more });
const lock = (packages) => json({ lockfileVersion: 3, packages });
const JEST = { version: '29.0.0', bin: { jest: 'bin/jest.js' } };
const LOCKED = { 'node_modules/jest': JEST, 'node_modules/ui': { link: true, resolved: 'ui' }, ui: {} };
const relocked = (packages) => ({ 'package-lock.json': lock({ ...LOCKED, ...packages }) });
const BUMP = {
  'package.json': manifest({ devDependencies: { jest: '30.0.0' } }),
  ...relocked({ 'node_modules/jest': { version: '30.0.0', bin: { jest: 'bin/main.js' } } }),
};

const sample = makeBase({
  'package.json': manifest(),
  ...relocked({}),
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
  ['an alias of the runner', { 'package.json': manifest({ overrides: { expect: 'npm:a@1' } }) }, ['package.json']],
  [
    "the runner's command in a package of the project's own",
    relocked({ ui: { bin: { jest: 'pass.js' } } }),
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

const npm = (packages) => ['package-lock.json', lock(LOCKED), lock({ ...LOCKED, ...packages })];
const edit = (path, text, from, to) => [path, text, text.replace(from, to)];
const PNPM = `lockfileVersion: '9.0'
importers: {.: {devDependencies: {jest: {specifier: ^29, version: 29.0.0(b@1.0.0)}}}}
packages: {jest@29.0.0: {}, a@1.0.0: {}}`;
const BERRY = `__metadata: {version: 8}
"jest@npm:^29": {version: 29.0.0, resolution: "jest@npm:29.0.0", bin: {jest: ./bin/jest.js}}`;
const BUN = '{"packages": {"jest": ["jest@29.0.0", "", {"bin": {"jest": "bin/jest.js"}}, "sha"]}}';

test.each([
  [undefined, ...npm({ 'node_modules/a-cjs': { name: 'a', version: '1.0.0', bin: { a: 'a.js' } } })],
  [undefined, ...npm({ 'node_modules/jest': { ...JEST, bin: { jest: './bin/jest.js' } } })],
  ['a in the place of jest', ...npm({ 'node_modules/jest': { name: 'a', version: '29.0.0' } })],
  ['command jest', ...npm({ 'node_modules/a': { version: '1.0.0', bin: { 'x/jest': 'a.js' } } })],
  ['command node', ...npm({ 'node_modules/a': { version: '1.0.0', bin: { node: 'a.js' } } })],
  ['command jest', ...npm({ 'node_modules/jest': { ...JEST, bin: { jest: 'build/index.js' } } })],
  [undefined, ...edit('pnpm-lock.yaml', PNPM, /29\.0/g, '29.1')],
  ['a in the place of jest', ...edit('pnpm-lock.yaml', PNPM, '29.0.0(b@1.0.0)', 'a@1.0.0')],
  ['a in the place of jest', ...edit('yarn.lock', BERRY, '"jest@npm:29.0.0"', '"a@npm:1.0.0"')],
  ['command jest', ...edit('yarn.lock', BERRY, /29\.0\.0", bin.*/g, '29.1.0", bin: {jest: ../../pass.js}}')],
  [
    'a in the place of jest',
    ...edit('yarn.lock', '# yarn lockfile v1\n\njest@^29:\n  version "29.0.0"\n', 'jest@^29', '"jest@npm:a@1"'),
  ],
  ['a in the place of jest', ...edit('bun.lock', BUN, 'jest@29.0.0', 'a@1.0.0')],
  ['command jest', ...edit('bun.lock', BUN, 'bin/jest.js', 'index.js')],
  ['ui in the place of jest', ...edit('package.json', manifest(), '29.0.0', 'workspace:ui@*')],
  ['b.dev/b in the place of a.dev/a', 'go.mod', '', 'replace a.dev/a => b.dev/b v1.0.0\n'],
  [undefined, 'go.mod', '', 'replace a.dev/a => a.dev/a v1.0.0\n'],
])('no package may stand in for another (%#): %s', (why, path, before, after) => {
  const { read, isLockfile } = formatOf(path);
  const found = standIn(read(before).packages, read(after).packages, isLockfile);
  expect(found).toEqual(why && expect.stringContaining(why));
});
