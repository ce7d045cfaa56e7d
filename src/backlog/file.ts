import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { messageOf } from '../domain/refusal.js';
import { type Verdict, warn } from '../domain/verdict.js';

export const MAX_BYTES = 5 * 1024 * 1024;

export interface TextFile {
  /** Relative to the repository where it lies inside it, with links resolved. */
  path: string;
  bytes: Buffer;
  lines: string[];
}

export const LINE_BREAK = /\r\n?|\n/g;

/** A file's lines, or why it is refused. Only a path that itself lies outside the repository may lead outside it. */
export async function readTextFile(repo: string, name: string): Promise<TextFile | Verdict> {
  const refused = (cause: string, repair: string): Verdict => warn(`${name} is refused: ${cause}.`, repair);
  try {
    const real = await realpath(resolve(repo, name));
    const path = pathIn(await realpath(repo), real);
    if (
      !isAbsolute(name) &&
      path !== name &&
      (isAbsolute(path) || /(?:^|\/)\.git\//.test(path) || basename(path).startsWith('.'))
    ) {
      return refused('it links to a hidden file or out of the repository', 'Name the file itself with --tasks.');
    }
    const stats = await stat(real);
    if (!stats.isFile()) return refused('it is not a regular file', 'Put the tasks in a text file.');
    if (stats.size > MAX_BYTES) return refused('it is over 5 MB', 'Move what is finished to another file.');
    const bytes = await readFile(real);
    const text = legacyHookDecode(bytes);
    if (text.includes('\0')) return refused('it is binary', 'Save it as UTF-8 text.');
    return { path, bytes, lines: linesOf(text) };
  } catch (error) {
    return refused(
      `it cannot be read (${messageOf(error).split(',')[0]})`,
      'Check that it exists and that you may read it.',
    );
  }
}

/** A terminal would act on control characters. */
export const linesOf = (text: string): string[] =>
  stripVTControlCharacters(text)
    .replace(/[^\P{Cc}\t\r\n]|[\u2028\u2029]/gu, ' ')
    .split(LINE_BREAK);

/** Relative to the repository if it lies inside it, else absolute. */
export function pathIn(repo: string, path: string): string {
  const inside = relative(repo, resolve(repo, path));
  return inside.split(sep)[0] === '..' ? resolve(repo, path) : inside;
}
