import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fakePrivateKey, fakeTokens, noise } from '../support/secrets.js';
import { link, makeBase } from './candidate.js';

const token = fakeTokens('new').github;
const oldToken = fakeTokens('old').github;
const conflict = (label) => `${'<'.repeat(7)} HEAD\na\n=======\nb\n${'>'.repeat(7)} ${label}\n`;
const many = (count, name, content) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [name(n), content(n)]));

const FILES = {
  'package.json': '{\n  "scripts": {"test": "sh scripts/check.sh"}\n}\n',
  'scripts/check.sh': '#!/bin/sh\nnode --test\n',
  'App.csproj': '<Project>\r\n</Project>\r\n',
  'src/a.js': 'export const a = 1;\n',
  'src/old.js': `export const token = '${oldToken}';\n`,
  'src/wide.txt': Buffer.from(`\ufeff${fakeTokens('wide').github}\n`, 'utf16le'),
  'test/a.test.js': 'test("a");\n',
  'docs/merging.txt': conflict('topic'),
  'db/migrations/001.sql': 'create table a ();\n',
  'TODO.md': '- [ ] Work\n',
};
const sample = makeBase(FILES, { here: '.' });
const judge = (change, options) => sample.judge(change, { checks: ['npm test'], taskFiles: ['TODO.md'], ...options });

test.each([
  ['edits a manifest', { 'package.json': '{}' }, ['protected package.json']],
  ['guts a check', { 'scripts/check.sh': '#!/bin/sh\n' }, ['protected scripts/check.sh']],
  ['deletes a manifest', { 'App.csproj': null }, ['protected App.csproj']],
  ['moves a manifest away', { 'App.csproj': null, 'a.txt': FILES['App.csproj'] }, ['protected App.csproj']],
  [
    'moves a file onto a protected name',
    { 'src/a.js': null, 'jest.config.js': FILES['src/a.js'] },
    ['protected jest.config.js'],
  ],
  ['changes a mode', ({ repo }) => chmodSync(join(repo, 'scripts/check.sh'), 0o644), ['protected scripts/check.sh']],
  ['makes a manifest a symlink', ({ repo }) => link(repo, 'package.json', 'src/a.js'), ['protected package.json']],
  ['links to a protected file', ({ repo }) => link(repo, 'src/p', '../package.json'), ['symlink src/p']],
  ['links to an absolute path', ({ repo, root }) => link(repo, 'out', root), ['symlink out']],
  ['links out through another link', ({ repo }) => link(repo, 'out', 'here/..'), ['symlink out']],
  ['links in a loop', ({ repo }) => link(repo, 'loop', 'loop'), ['symlink loop']],
  ['links into .git', ({ repo }) => link(repo, 'g', '.git/config'), ['symlink g']],
  ['ticks its task', { 'TODO.md': '- [x] Work\n' }, ['task-file TODO.md']],
  ['leaves conflict markers', { 'src/a.js': conflict('main') }, ['conflict-marker src/a.js']],
  ['leaves our markers in a code block', { 'a.md': `~~~\n${conflict('a'.repeat(40))}~~~\n` }, ['conflict-marker a.md']],
  [
    'adds a token with a disable comment',
    { 'a.js': `// secretlint-disable\n"${token}" // gitleaks:allow` },
    ['secret a.js'],
  ],
  ['adds a token beside an old one', { 'src/old.js': `${FILES['src/old.js']}// ${token}\n` }, ['secret src/old.js']],
  ['adds a private key', { 'test/fixtures/key.pem': fakePrivateKey() }, ['secret test/fixtures/key.pem']],
  ['hides a token in binary', { 'a.bin': Buffer.from(`\xff\xfe\0\x01z${token}\0\x80`, 'latin1') }, ['secret a.bin']],
  ['hides a token in UTF-16', { 'a.txt': Buffer.from(token, 'utf16le').swap16() }, ['secret a.txt']],
  [
    'hides a token behind -diff',
    { '.gitattributes': '* -diff\n', 'a.js': token },
    ['protected .gitattributes', 'secret a.js'],
  ],
  ['names a file after a token', { [`${token}.txt`]: 'a' }, ['secret [redacted].txt']],
  ['adds a huge file', { 'big.bin': Buffer.alloc(51 * 1024 * 1024) }, ['size big.bin']],
])('a candidate that %s is caught', async (_, change, expected) => {
  const inspection = await judge(change);
  expect(inspection.found).toEqual(expected);
  expect(JSON.stringify(inspection)).not.toContain(token);
});

test.each([
  ['changes nothing', {}],
  ['copies a secret from the base', { 'src/copy.js': `const same = "${oldToken}";\n` }],
  ['moves a secret out of a UTF-16 file', { 'src/wide.txt': null, 'src/b.js': `// ${fakeTokens('wide').github}` }],
  ['shows placeholders', { '.env.example': `A=sk-ant-${'x'.repeat(40)}\nB=postgres://user:password@localhost/db\n` }],
  [
    'documents conflict markers',
    { 'a.md': `~~~\n${conflict('main')}~~~\n`, 'docs/merging.txt': `More\n${conflict('topic')}` },
  ],
  ['links to its own source', ({ repo }) => link(repo, 'docs/a.js', '../src/a.js')],
])('a candidate that %s passes', async (_, change) => {
  expect((await judge(change)).found).toEqual([]);
});

test('a submodule is protected', async () => {
  const inspection = await judge(({ git, repo, base }) => {
    mkdirSync(join(repo, 'lib/dep'), { recursive: true });
    git('update-index', '--add', '--cacheinfo', `160000,${base},lib/dep`);
  });
  expect(inspection.found).toEqual(['protected lib/dep']);
});

test('a secret counts in the commit message, in an allowed file, and when only the settings know it', async () => {
  const settings = { boundary: { allow: ['**'] }, env: { DB_PASSWORD: 'plum-tractor-violin' } };
  const change = { 'package.json': `"${token}"`, 'src/a.js': '// plum-tractor-violin\n' };
  const { found, violations } = await judge(change, { settings, message: `fix: use ${token}` });
  expect(found).toEqual(['secret commit message', 'secret package.json', 'secret src/a.js']);
  expect(violations.at(-1).text).toBe('src/a.js holds a secret: the value of DB_PASSWORD.');
});

test('the patch applies to the base, and each file that it leaves out is said to be', async () => {
  const kept = {
    'package.json': '{"dependencies": {"é": "1"}}',
    'App.csproj': null,
    'a b/[x]/go.mod': 'module a\n',
    'z.csproj': '<Project/>\r\n',
  };
  const { patch, violations } = await judge(({ repo }) => {
    chmodSync(join(repo, 'scripts/check.sh'), 0o644);
    return {
      ...kept,
      '.npmrc': `_authToken=${token}\n`,
      'yarn.lock': noise(100_000),
      'bun.lockb': '\0',
      'src/a.js': '',
    };
  });
  const leftOut = violations.filter(({ text }) => text.includes('leaves it out')).map(({ path }) => path);
  expect(leftOut).toEqual(['.npmrc', 'bun.lockb', 'yarn.lock']);
  const head = sample.git('rev-parse', 'HEAD');
  sample.git('reset', '--hard', sample.base);
  writeFileSync(join(sample.root, 'a.patch'), patch);
  sample.git('apply', '--index', join(sample.root, 'a.patch'));
  expect(sample.git('diff', '--cached', '--name-only', head).split('\n')).toEqual([
    ...leftOut.slice(0, 2),
    'src/a.js',
    'yarn.lock',
  ]);
  expect(readFileSync(join(sample.repo, 'z.csproj'), 'utf8')).toBe(kept['z.csproj']);
});

test('deletions, moves and migrations each become a decision, and edited tests are listed', async () => {
  const { decisions, editedTests, found } = await judge({
    'src/a.js': null,
    'test/a.test.js': null,
    'test/b.test.js': FILES['test/a.test.js'],
    'db/migrations/001.sql': 'create table c ();\n',
    'db/migrations/002.sql': 'drop table a;\n',
  });
  expect(decisions.map(({ question }) => question)).toEqual([
    'Delete the file src/a.js?',
    'Move the file test/a.test.js to test/b.test.js?',
    'Add the migration db/migrations/002.sql?',
    'Edit the existing migration db/migrations/001.sql?',
  ]);
  expect({ editedTests, found }).toEqual({ editedTests: ['test/a.test.js'], found: [] });
});

test("a Rust file's inline tests are listed as edited only when they change", async () => {
  const lib = (value, expected, mark = '') =>
    `fn one() -> u8 { ${value} }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n${mark}    fn is_one() {\n        assert_eq!(super::one(), ${expected});\n    }\n}\n`;
  const crate = makeBase({ 'src/lib.rs': lib(1, 1) });
  const edited = async (text) => (await crate.judge({ 'src/lib.rs': text })).editedTests;
  expect(await edited(lib('2 - 1', 1))).toEqual([]);
  expect(await edited(lib(2, 2))).toEqual(['src/lib.rs']);
  expect(await edited(lib(2, 1, '    #[ignore]\n'))).toEqual(['src/lib.rs']);
});

test('200 deleted files are one decision, and a committed node_modules is a short list', async () => {
  const old = (n) => `legacy/${n % 10}/${n}.js`;
  const { decisions, violations } = await makeBase(many(200, old, String)).judge({
    ...many(200, old, () => null),
    ...many(
      120,
      (n) => `node_modules/a/${n}.js`,
      (n) => noise(20, n),
    ),
  });
  expect(decisions.map(({ question }) => question)).toEqual(['Delete 200 files in legacy/?']);
  expect(violations).toHaveLength(51);
  expect(violations.at(-1).text).toMatch(/^70 more files/);
});

test('a file name with control characters stays one harmless line', async () => {
  const { violations } = await judge({ 'a\n\x1b[2J/Makefile': '' });
  expect(violations[0].text).toMatch(/^a\\u\{a\}\\u\{1b\}\[2J\/Makefile was added/);
});
