import { basename } from 'node:path';
import { blankComments } from './comments.js';
import type { Entry, Omission } from './entry.js';
import { readFrontMatter } from './front-matter.js';
import { findSkipped, type Skipped } from './left-out.js';
import { markStarted } from './legend.js';
import { tidyBullets, unindent } from './loose.js';
import { isOrg, orgAsMarkdown, orgBoxFinder, readOrg } from './org.js';
import { descendants, outline } from './outline.js';
import { type Fallback, type Reading, readSections } from './sections.js';
import { isTodoTxt, readTodoTxt } from './todo-txt.js';
import { findUnclosed, type Unclosed } from './unclosed.js';
import { readWholeFile } from './whole-file.js';

export interface Contents {
  /** Open and finished. */
  entries: Entry[];
  skipped: Skipped[];
  /** What may hide more tasks. */
  unclosed?: Unclosed;
}

const MARKDOWN = /\.(?:md|mdx|markdown)$/i;

/** The tasks in a file, whatever its shape, and all that is open in it and no task. */
export function readEntries(path: string, lines: string[]): Contents {
  if (isTodoTxt(path, lines)) {
    const reading = readTodoTxt(lines);
    return { entries: reading.entries, skipped: findSkipped(lines, reading) };
  }
  if (isOrg(path, lines)) {
    const reading = readOrgFile(lines);
    return { entries: reading.entries, skipped: findSkipped(lines, reading, orgBoxFinder(lines)) };
  }
  const comments = MARKDOWN.test(path) ? blankComments(lines) : { lines, omitted: [] };
  const { entries, omitted, unclosed } = readOutline(path, comments.lines);
  const skipped = findSkipped(lines, { entries, omitted, hidden: comments.omitted });
  return { entries, skipped, unclosed: unclosed ?? comments.unclosed };
}

/** The headlines with a keyword, and the boxes outside them. With no such headline, any item or headline. */
function readOrgFile(lines: string[]): Reading {
  const { entries, omitted } = readOrg(lines);
  const rest = orgAsMarkdown(lines);
  for (const { line, end } of [...entries, ...omitted]) {
    // An empty heading stays, to end the list above it.
    rest[line] = /^#+/.exec(rest[line] ?? '')?.[0] ?? '';
    rest.fill('', line + 1, end);
  }
  const listed = readSections(lines, outline(unindent(rest, false)), entries.length > 0 ? [] : ['headings']);
  const starts = new Set([...entries, ...omitted].map(({ line }) => line));
  const others = listed.entries.filter(({ line, explicit }) => !starts.has(line) && (explicit || entries.length === 0));
  return { entries: [...entries, ...others].sort((a, b) => a.line - b.line), omitted: [...listed.omitted, ...omitted] };
}

/** Markdown, or plain text that is read as Markdown. */
export function readOutline(path: string, lines: string[]): Reading & { unclosed?: Unclosed } {
  const front = readFrontMatter(lines);
  const tidy = markStarted(path, tidyBullets(lines)).fill('', 0, front?.end ?? 0);
  const isMarkdown = MARKDOWN.test(path);
  const strict = isMarkdown ? outline(tidy) : undefined;
  const hasLists = strict && descendants(strict).some(({ kind }) => kind === 'item');
  const root = hasLists ? strict : outline(unindent(tidy, !isMarkdown));
  const whole = readWholeFile(path, lines, root, front);
  if (whole) return { entries: [whole], omitted: [] };
  const fallbacks: Fallback[] = isMarkdown ? ['headings'] : [];
  if (!isMarkdown || /to-?do|tasks|backlog/i.test(basename(path))) fallbacks.push('lines');
  const { entries, omitted } = readSections(lines, root, fallbacks);
  const unread: Omission[] = front?.unread
    ? [{ line: 0, end: 1, title: 'Front matter', reason: `${front.unread} cannot be read` }]
    : [];
  return { entries, omitted: [...unread, ...omitted], unclosed: findUnclosed(lines, root) };
}
