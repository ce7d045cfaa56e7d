import { chmodSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { remove } from '../../src/home/remove.js';
import { tempDir, writeFiles } from '../support/repo.js';

test('a tree, a file and a link go, and nothing that a link leads to', async () => {
  const [folder, outside] = [tempDir(), tempDir()];
  writeFiles(outside, { kept: '' });
  writeFiles(folder, { '-rf/locked/a.txt': '', file: '' });
  for (const link of ['-rf/link', 'link']) symlinkSync(outside, join(folder, link));
  chmodSync(join(folder, '-rf/locked'), 0o500);

  for (const name of ['file/below', 'absent', '-rf', 'file', 'link']) await remove(join(folder, name));
  expect(readdirSync(folder)).toEqual([]);
  expect(existsSync(join(outside, 'kept'))).toBe(true);
});
