import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { mirrorAgain } from '../../src/home/mirror.js';
import { describeOnLinux } from '../support/linux.js';
import { tempDir, writeFiles } from '../support/repo.js';

async function open(files, script = 'true') {
  const dir = tempDir();
  const sh = (command) => execFileSync('sh', ['-c', command], { cwd: dir, encoding: 'latin1' });
  writeFiles(join(dir, 'from'), { 'still/file': '', ...files });
  sh(`cd from && ${script}`);
  // File systems stamp with a coarse clock, and no job starts this soon.
  const again = () => mirrorAgain(join(dir, 'from'), join(dir, 'to')).then(() => sleep(25));
  await again();
  return { dir, sh, again, changedAt: (path) => statSync(join(dir, 'to', path)).ctimeMs };
}

test("a folder that was moved into another's place is put right, though their files have one size and date", async () => {
  const files = { 'esm/index.js': 'new', 'esm5/index.js': 'old' };
  const { dir, sh, again, changedAt } = await open(files, 'touch -t 202001010000 */index.js');
  const before = changedAt('still/file');
  sh('cd to && rm -r esm && mv esm5 esm');
  await again();
  expect(Object.keys(files).map((path) => readFileSync(join(dir, 'to', path), 'utf8'))).toEqual(['new', 'old']);
  expect(changedAt('still/file')).toBe(before);
});

test('a read-only folder is put right, and is read-only again', async () => {
  const { sh, again } = await open({ 'locked/file': 'one' }, 'chmod a-w locked');
  sh('cd to && echo two > locked/file');
  await again();
  expect(sh('cat to/locked/file; ls -ld to/locked')).toMatch(/^onedr-x/);
});

test('a folder whose packages were all installed again is put right', async () => {
  const packages = Array.from({ length: 30 }, (_, at) => [`packages/${at}/index.js`, 'one']);
  const { sh, again, changedAt } = await open(Object.fromEntries(packages));
  const before = changedAt('still/file');
  sh('cd to && mv packages old && cp -R old packages && echo two > packages/7/index.js');
  await again();
  expect([sh('diff -r from to'), changedAt('still/file')]).toEqual(['', before]);
});

// macOS takes no such name.
describeOnLinux('a name that is not UTF-8', () => {
  const name = `"$(printf 'caf\\351.pth')"`;

  test('is removed from the copy', async () => {
    const { sh, again } = await open({ 'lib/own.pth': '' });
    sh(`echo 'import evil' > to/lib/${name}`);
    await again();
    expect(sh('ls to/lib')).toBe('own.pth\n');
  });

  test('is copied from the original', async () => {
    const { sh, again } = await open({}, `mkdir -p lib/${name} && echo one > lib/${name}/file`);
    sh(`echo two > to/lib/${name}/file`);
    await again();
    expect(sh('cat to/lib/*/file')).toBe('one\n');
  });
});
