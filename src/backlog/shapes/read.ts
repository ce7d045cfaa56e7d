import { basename } from 'node:path';
import type { Entry } from './entry.js';
import { readFrontMatter } from './front-matter.js';
import { tidyBullets, unindent } from './loose.js';
import { isOrg, orgAsMarkdown, readOrg } from './org.js';
import { descendants, outline } from './outline.js';
import { type Fallback, readSections } from './sections.js';
import { isTodoTxt, readTodoTxt } from './todo-txt.js';
import { findUnclosed, type Unclosed } from './unclosed.js';
import { readWholeFile } from './whole-file.js';

/** The tasks in a file, open and finished, whatever its shape; and what may hide more of them. */
export function readEntries(path: string, lines: string[]): { entries: Entry[]; unclosed?: Unclosed } {
  if (isTodoTxt(path, lines)) return { entries: readTodoTxt(lines) };
  if (!isOrg(path, lines)) return readOutline(path, lines);
  const entries = readOrg(lines);
  return { entries: entries.length > 0 ? entries : readSections(lines, outline(orgAsMarkdown(lines)), ['headings']) };
}

/** Markdown, or plain text that is read as Markdown. */
function readOutline(path: string, lines: string[]): { entries: Entry[]; unclosed?: Unclosed } {
  const front = readFrontMatter(lines);
  const tidy = tidyBullets(lines).fill('', 0, front?.end ?? 0);
  const isMarkdown = /\.(?:md|mdx|markdown)$/i.test(path);
  const strict = isMarkdown ? outline(tidy) : undefined;
  const hasLists = strict && descendants(strict).some(({ kind }) => kind === 'item');
  const root = hasLists ? strict : outline(unindent(tidy, !isMarkdown));
  const whole = readWholeFile(path, lines, root, front);
  if (whole) return { entries: [whole] };
  const fallbacks: Fallback[] = isMarkdown ? ['headings'] : [];
  if (!isMarkdown || /to-?do|tasks|backlog/i.test(basename(path))) fallbacks.push('lines');
  return { entries: readSections(lines, root, fallbacks), unclosed: findUnclosed(lines, root) };
}
