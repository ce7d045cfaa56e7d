import { basename } from 'node:path';
import type { Entry } from './entry.js';
import { tidyBullets, unindentLists } from './loose.js';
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
    return entries.length > 0 ? entries : readSections(lines, outline(orgAsMarkdown(lines)), false);
  }
  const front = readFrontMatter(lines);
  const tidy = tidyBullets(lines).fill('', 0, front?.end ?? 0);
  const isMarkdown = /\.(?:md|mdx|markdown)$/i.test(path);
  const strict = isMarkdown ? outline(tidy) : undefined;
  const hasLists = strict && descendants(strict).some(({ kind }) => kind === 'item');
  const root = hasLists ? strict : outline(unindentLists(tidy));
  const whole = readWholeFile(path, lines, root, front);
  return whole ? [whole] : readSections(lines, root, !isMarkdown || /to-?do|tasks|backlog/i.test(basename(path)));
}
