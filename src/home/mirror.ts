import { constants, existsSync, lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { chmod, copyFile, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { execa } from 'execa';
import { z } from 'zod';
import { readNote, writeNote } from './note.js';
import { remove } from './remove.js';

// Both clone where the file system can, and neither links to the original.
const COPY = process.platform === 'darwin' ? ['-cRPp'] : ['-a', '--reflink=auto'];

/**
 * Makes `to` equal `from`, following no link. A file is trusted only if its inode has not changed since `cleanAt`,
 * which no program can fake, so the cost of a second call is one walk.
 */
export async function mirror(from: string, to: string, cleanAt = 0): Promise<void> {
  const source = lstatSync(from);
  const target = lstatSync(to, { throwIfNoEntry: false });
  if (source.isDirectory() && target?.isDirectory() && cleanAt > 0) {
    if (source.mode !== target.mode) await chmod(to, source.mode);
    const names = new Set(readdirSync(from));
    for (const name of readdirSync(to)) if (!names.has(name)) await remove(join(to, name));
    for (const name of names) await mirror(`${from}/${name}`, `${to}/${name}`, cleanAt);
    return setImmediate();
  }
  if (source.isSymbolicLink() && target?.isSymbolicLink() && readlinkSync(from) === readlinkSync(to)) return;
  if (source.isFile() && target && target.ctimeMs <= cleanAt && alike(source, target)) return;
  if (target) await remove(to);
  if (source.isFile()) {
    await copyFile(from, to, constants.COPYFILE_FICLONE);
    await utimes(to, source.atime, source.mtimeMs / 1000);
  } else if (source.isDirectory() || source.isSymbolicLink()) await execa('cp', [...COPY, from, to]);
}

const alike = (one: Stats, other: Stats): boolean =>
  one.mode === other.mode && one.size === other.size && Math.abs(one.mtimeMs - other.mtimeMs) < 0.01;

/** `mirror` for a folder of ours that is reset again and again. With no `from` there is no `to`. */
export async function mirrorAgain(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return remove(to);
  const stamp = `${to}.json`;
  await mirror(from, to, await readNote(stamp, z.number()));
  await writeNote(stamp, Date.now() + 1);
}
