import { basename } from 'node:path';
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

const WITHIN_A_LINE = /(`+).+?\1|(?<=^|\s)%%.*?%%(?=\s|$)/g;
const OPENER = /(`+).+?\1|(?<=^|\s)%%/g;
const REASON = 'It is inside a %% comment';

/** Blanks Obsidian's `%%` comments. Every other character keeps its line and column. */
function blankComments(original: string[]): { lines: string[]; omitted: Omission[]; unclosed?: Unclosed } {
  if (!original.some((line) => line.includes('%%'))) return { lines: original, omitted: [] };
  const isCode = new Array<boolean>(original.length);
  for (const { kind, line, end } of descendants(outline(original))) {
    if (kind === 'code' && !/^\s*(?:%%|<(?!!--))/.test(original[line] ?? '')) isCode.fill(true, line, end);
  }
  const lines = [...original];
  const omitted: Omission[] = [];
  for (let line = 0; line < lines.length; line++) {
    if (isCode[line] || !lines[line]?.includes('%%')) continue;
    const text = (lines[line] ?? '').replace(WITHIN_A_LINE, (all, ticks) => (ticks ? all : ' '.repeat(all.length)));
    lines[line] = text;
    if (!/[\p{L}\p{N}]/u.test(text)) omitted.push({ line, end: line + 1, reason: REASON });
    const column = [...text.matchAll(OPENER)].find(([, ticks]) => !ticks)?.index;
    if (column === undefined) continue;
    let last = line + 1;
    while (last < lines.length && !lines[last]?.includes('%%')) last++;
    const opensLine = !text.slice(0, column).trim();
    // In the middle of a line, `%%` is more often the subject than an opener.
    if (!opensLine && lines[last]?.trim() !== '%%') continue;
    omitted.push({ line: opensLine ? line : line + 1, end: last + 1, reason: REASON });
    lines[line] = text.slice(0, column);
    lines.fill('', line + 1, last);
    const closing = lines[last];
    if (closing === undefined) return { lines, omitted, unclosed: { line, what: 'comment', closer: '%%' } };
    lines[last] = closing.replace(/^.*?%%/, (comment) => ' '.repeat(comment.length));
    line = last - 1;
  }
  return { lines, omitted };
}
