import * as fs from 'node:fs';
import fc from 'fast-check';
import { snapshotWorktree } from '../../src/git/snapshot.js';
import { unsavedWork } from '../../src/git/unsaved.js';
import { moveBranch, writeFiles } from '../../src/git/worktree.js';
import { isLinux } from '../support/linux.js';
import { ignoreGlobally, makeWorktree } from './worktrees.js';

// Paths and contents hold one byte in each character.

const FILES = { 'src/a.js': 'one\n', 'src/deep/b.js': 'two\r\n', 'docs/c.md': 'six\n', 'run.sh': '#!/bin/sh\n' };

// macOS takes only UTF-8 names.
const NEW_FOLDER = isLinux ? 'new/\xff/' : 'new/';

const SETTINGS = [
  'git sparse-checkout set src',
  'git sparse-checkout set --sparse-index docs',
  'git sparse-checkout set --no-cone /run.sh',
  ...[
    ...['ignoreStat true', 'trustctime false', 'checkStat minimal', 'splitIndex true', 'untrackedCache true'],
    ...['fileMode false', 'symlinks false', 'ignoreCase true', 'autocrlf true', 'autocrlf input', 'eol crlf'],
    'safecrlf true',
  ].map((setting) => `git config core.${setting}`),
  'git config --global color.ui always; git config --global status.showUntrackedFiles no',
  ignoreGlobally('*.sql *.js *.csv'),
  'echo docs >> .git/info/exclude',
  "mkdir -p ~/.config/git; echo '* text=auto ident' > ~/.config/git/attributes",
  "echo '*.sql text' >> .git/info/attributes",
  "echo '*.md filter=f' >> .git/info/attributes; git config filter.f.clean 'sed /drop/d'",
];

const NAMES = [
  'a.js',
  'A.js',
  'deep',
  'm.sql',
  'n.md',
  'x.csv',
  'a b',
  '-rf',
  ':(top)x',
  '*',
  '"q\\',
  'new\nline',
  'caf\xc3\xa9.js',
  'caf\xe9.js',
  'git~1',
];
const path = fc.oneof(
  fc.constantFrom(...Object.keys(FILES), 'src/deep', 'docs'),
  fc
    .tuple(fc.constantFrom('', 'src/', 'src/deep/', 'docs/', NEW_FOLDER), fc.constantFrom(...NAMES))
    .map((parts) => parts.join('')),
);
const content = fc.constantFrom('', 'ten\n', 'a\r\nb\n', 'keep\ndrop\n', '$Id: x $\n', '\0\xff');
const kind = fc.constantFrom('write', 'write', 'overwrite', 'remove', 'chmod', 'link', 'rename', 'init');
const edits = fc.array(fc.record({ kind, path, other: path, content }), { minLength: 1, maxLength: 8 });

test('after any edits under any settings, the branch equals the worktree or the difference is reported', async () => {
  const settings = fc.shuffledSubarray(SETTINGS, { maxLength: 6 });
  const property = fc.asyncProperty(settings, edits, edits, async (settings, ...rounds) => {
    const { worktree, dir, plainGit, sh, base } = await makeWorktree(FILES, settings.join('\n'));
    const pristine = filesOnDisk(dir);
    let leftOut = [];
    for (const round of rounds) {
      for (const edit of round) apply(dir, edit, sh);
      const snapshot = await snapshotWorktree(worktree);
      leftOut = snapshot.leftOut.map(({ path }) => path);
      const commit = plainGit('-c', 'user.name=T', '-c', 'user.email=t@t', 'commit-tree', '-m', 'x', snapshot.tree);
      await moveBranch(worktree, String(commit).trim());
      expect(differences(filesOnDisk(dir), filesOnBranch(plainGit))).toEqual(leftOut.toSorted());
      expect(await unsavedWork(worktree)).toEqual(leftOut.toSorted());
    }
    if (leftOut.length > 0) return;
    await writeFiles(worktree, base);
    expect(differences(filesOnDisk(dir), pristine)).toEqual([]);
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 14), numRuns: Number(process.env.RUNS ?? 20) });
}, 600_000);

const at = (dir, path) => Buffer.from(`${dir}/${path}`, 'latin1');

function apply(dir, { kind, path, other, content }, sh) {
  const parents = path
    .split('/')
    .slice(0, -1)
    .map((_, depth, names) => at(dir, names.slice(0, depth + 1).join('/')));
  for (const parent of parents) {
    if (fs.lstatSync(parent, { throwIfNoEntry: false })?.isDirectory()) continue;
    fs.rmSync(parent, { force: true });
    fs.mkdirSync(parent);
  }
  const file = at(dir, path);
  const old = fs.lstatSync(file, { throwIfNoEntry: false });
  if (kind === 'init')
    return sh('if [ -d src/deep ] && [ ! -L src ] && [ ! -L src/deep ]; then git init -q src/deep; fi');
  if (kind === 'chmod') return old?.isFile() && fs.chmodSync(file, old.mode ^ 0o111);
  if (kind === 'overwrite') {
    if (!old?.isFile()) return;
    fs.writeFileSync(file, 'z'.repeat(old.size));
    return fs.utimesSync(file, old.atime, old.mtime);
  }
  fs.rmSync(file, { recursive: true, force: true });
  if (kind === 'write') fs.writeFileSync(file, content, 'latin1');
  if (kind === 'link') fs.symlinkSync(Buffer.from(other, 'latin1'), file);
  if (kind === 'rename' && filesOnDisk(dir).has(other)) fs.renameSync(at(dir, other), file);
}

function filesOnDisk(dir, folder = '', files = new Map()) {
  for (const name of fs.readdirSync(at(dir, folder), 'latin1').filter((name) => name !== '.git')) {
    const path = folder + name;
    const stats = fs.lstatSync(at(dir, path));
    if (stats.isDirectory()) filesOnDisk(dir, `${path}/`, files);
    else if (stats.isSymbolicLink()) files.set(path, `120000 ${fs.readlinkSync(at(dir, path), 'latin1')}`);
    else files.set(path, `${stats.mode & 0o100 ? 100755 : 100644} ${fs.readFileSync(at(dir, path), 'latin1')}`);
  }
  return files;
}

function filesOnBranch(git) {
  const entries = git('ls-tree', '-r', '-z', 'nightshift/x')
    .toString('latin1')
    .matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g);
  return new Map(
    [...entries].map(([, mode, id, path]) => [path, `${mode} ${git('cat-file', 'blob', id).toString('latin1')}`]),
  );
}

const differences = (a, b) =>
  [...new Set([...a.keys(), ...b.keys()])]
    .filter((path) => a.get(path) !== b.get(path))
    .map((path) => Buffer.from(path, 'latin1').toString())
    .sort();
