import type { Omission } from './entry.js';
import { descendants, outline } from './outline.js';
import type { Unclosed } from './unclosed.js';

const WITHIN_A_LINE = /(`+).+?\1|(?<=^|\s)%%.*?%%(?=\s|$)/g;
const OPENER = /(`+).+?\1|(?<=^|\s)%%/g;
const REASON = 'It is inside a %% comment';

/** Blanks Obsidian's `%%` comments. Every other character keeps its line and column. */
export function blankComments(original: string[]): { lines: string[]; omitted: Omission[]; unclosed?: Unclosed } {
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
