import { constants, existsSync, lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { chmod, copyFile, utimes } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { execa } from 'execa';
import { cleanBy, cleanStampSchema, type IsClean, takeCleanStamp } from './clean-stamp.js';
import { isGarbled } from './files.js';
import { readNote, writeNote } from './note.js';
import { remove } from './remove.js';

// Both clone where the file system can, and neither links to the original.
const COPY = process.platform === 'darwin' ? ['-cRPp'] : ['-a', '--reflink=auto'];

/** Past this many, and half of a folder's entries, one copy of the folder is quicker than a copy of each. */
const MANY = 20;

/** Makes `to` equal `from`, following no link. What `isClean` stays, so the cost of a second call is one walk. */
export async function mirror(from: string, to: string, isClean?: IsClean): Promise<void> {
  if (!isClean) return replace(from, to);
  await bringInLine(compare(from, to, isClean), isClean);
}

/** `mirror` for a folder of ours that is reset again and again. With no `from` there is no `to`. */
export async function mirrorAgain(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return remove(to);
  const [file, parent] = [`${to}.json`, dirname(to)];
  const stamp = await readNote(file, cleanStampSchema);
  await mirror(from, to, stamp && cleanBy(stamp, parent));
  await writeNote(file, await takeCleanStamp(parent, [basename(to)]));
}

interface Pair {
  from: string;
  to: string;
  source: Stats;
  /** For a folder, this says nothing of what it holds. */
  matches: boolean;
}

function compare(from: string, to: string, isClean: IsClean): Pair {
  const [source, target] = [lstatSync(from), lstatSync(to, { throwIfNoEntry: false })];
  const matches = (): boolean => {
    if (source.isSymbolicLink() && target?.isSymbolicLink())
      return readlinkSync(from, 'latin1') === readlinkSync(to, 'latin1');
    if (source.mode !== target?.mode) return false;
    const isAlike = source.size === target.size && Math.abs(source.mtimeMs - target.mtimeMs) < 0.01;
    return (source.isDirectory() || isAlike) && isClean(to, target);
  };
  return { from, to, source, matches: matches() };
}

async function bringInLine({ from, to, source, matches }: Pair, isClean: IsClean): Promise<void> {
  if (!matches) return replace(from, to);
  if (!source.isDirectory()) return;
  const [wanted, present] = [new Set(readdirSync(from)), readdirSync(to)];
  if ([...wanted, ...present].some(isGarbled)) return replace(from, to);
  const pairs = [...wanted].map((name) => compare(`${from}/${name}`, `${to}/${name}`, isClean));
  if (pairs.filter((pair) => !pair.matches).length > Math.max(MANY, pairs.length / 2)) return replace(from, to);

  const isReadOnly = (source.mode & constants.S_IWUSR) === 0;
  if (isReadOnly) await chmod(to, source.mode | constants.S_IWUSR);
  for (const name of present) if (!wanted.has(name)) await remove(`${to}/${name}`);
  for (const pair of pairs) await bringInLine(pair, isClean);
  if (isReadOnly) await chmod(to, source.mode);
  await setImmediate();
}

async function replace(from: string, to: string): Promise<void> {
  const source = lstatSync(from);
  await remove(to);
  if (source.isFile()) {
    await copyFile(from, to, constants.COPYFILE_FICLONE);
    await utimes(to, source.atime, source.mtimeMs / 1000);
  } else if (source.isDirectory() || source.isSymbolicLink()) await execa('cp', [...COPY, from, to]);
}
