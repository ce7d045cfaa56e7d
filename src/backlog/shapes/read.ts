import { basename } from 'node:path';
import type { Entry } from './entry.js';
import { tidyBullets, unindent } from './loose.js';
import { isOrg, orgAsMarkdown, readOrg } from './org.js';
import { descendants, outline } from './outline.js';
import { readSections } from './sections.js';
import { isTodoTxt, readTodoTxt } from './todo-txt.js';
import { readFrontMatter, readWholeFile } from './whole-file.js';

/** The tasks in a file, open and finished, whatever its shape. */
export function readEntries(path: string, lines: string[]): Entry[] {
  if (isTodoTxt(path, lines)) return readTodoTxt(lines);
  if (isOrg(path, lines)) {
    const entries = readOrg(lines);
    return entries.length > 0 ? entries : readSections(lines, outline(orgAsMarkdown(lines)), ['headings']);
  }
  const front = readFrontMatter(lines);
  const tidy = tidyBullets(lines).fill('', 0, front?.end ?? 0);
  const isMarkdown = /\.(?:md|mdx|markdown)$/i.test(path);
  const strict = isMarkdown ? outline(tidy) : undefined;
  const hasLists = strict && descendants(strict).some(({ kind }) => kind === 'item');
  const root = hasLists ? strict : outline(unindent(tidy, !isMarkdown));
  const whole = readWholeFile(path, lines, root, front);
  if (whole) return [whole];
  if (!isMarkdown) return readSections(lines, root, ['lines']);
  return readSections(lines, root, /to-?do|tasks|backlog/i.test(basename(path)) ? ['headings', 'lines'] : ['headings']);
}
