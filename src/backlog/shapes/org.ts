import { dedent, type Entry, editOf, type Omission } from './entry.js';
import { type BoxFinder, findBox } from './left-out.js';
import { byStatus, saysHold, stateOf } from './status.js';
import { holdsNoTasks, saysDone } from './words.js';

const HEADLINE = /^(\*+) +(\S+)(.*)/;

export const isOrg = (path: string, lines: string[]): boolean =>
  /\.org$/i.test(path) ||
  (!/\.(?:md|markdown)$/i.test(path) &&
    lines.some((line) => /^#\+(?:title|todo):|-\*- .{0,10}org|^\*{2,} [^*]+$/i.test(line)));

/** Headlines with a keyword. What is under one belongs to it. */
export function readOrg(lines: string[]): { entries: Entry[]; omitted: Omission[] } {
  const states = keywords(lines);
  const entries: Entry[] = [];
  const omitted: Omission[] = [];
  let current: { part: Entry | Omission; depth: number } | undefined;
  const visible = withoutBlocks(lines);
  visible.forEach((text, line) => {
    const [, stars = '', word = '', rest = ''] = HEADLINE.exec(text.slice(0, 2000)) ?? [];
    if (!stars || (current && stars.length > current.depth)) return;
    if (current) current.part.end = line;
    current = undefined;
    const done = states.get(word);
    const isShelved = /^\s*COMMENT\b/.test(done === undefined ? word : rest) || /:ARCHIVE:/.test(rest);
    if (done === undefined) {
      const name = word + rest;
      if (!isShelved && !saysDone(name) && !holdsNoTasks(name) && !saysHold(name)) return;
      const omission = { line, end: lines.length, reason: `It stands under "${name.slice(0, 100)}"` };
      current = { part: omission, depth: stars.length };
      omitted.push(omission);
      return;
    }
    const title = rest.replace(/\s:[\w@:]+:\s*$|\[#[A-Z]\]|\[\d*(?:\/\d*|%)\]/g, '').trim();
    const finished = [...states].find(([, isDone]) => isDone)?.[0] ?? 'DONE';
    const tick = editOf(lines, line, /[^*\s]+/, finished);
    const waits = word === 'WAIT' || stateOf(word) === 'aside' ? byStatus(word, 'aside') : {};
    const aside = isShelved ? { aside: 'It is archived, or a comment' } : waits;
    const entry = { title, body: '', line, end: lines.length, done, ...aside, explicit: true, tick };
    current = { part: entry, depth: stars.length };
    if (title) entries.push(entry);
  });
  visible.forEach((text, line) => {
    if (text !== lines[line]) omitted.push({ line, end: line + 1, reason: 'It is inside a block' });
  });
  return {
    entries: entries.map((entry) => ({ ...entry, body: dedent(lines.slice(entry.line + 1, entry.end)) })),
    omitted,
  };
}

/** Whether a line is a headline with no keyword. */
export function plainHeadlineFinder(lines: string[]): (line: string) => boolean {
  const states = keywords(lines);
  return (line) => HEADLINE.test(line) && !states.has(HEADLINE.exec(line)?.[2] ?? '');
}

/** In org-mode, a headline with an open keyword is a box too. */
export function orgBoxFinder(lines: string[]): BoxFinder {
  const states = keywords(lines);
  return (line) => {
    const [, , word = '', rest = ''] = HEADLINE.exec(line.slice(0, 2000)) ?? [];
    return states.get(word) === false ? { text: rest } : findBox(line);
  };
}

/** An outline as Markdown, line for line. In org-mode, `[-]` is partly done. */
export const orgAsMarkdown = (lines: string[]): string[] =>
  withoutBlocks(lines).map((line) =>
    line.startsWith('#')
      ? ''
      : line
          .replace(/(?<=^\s*\S+ )\[-\]/, '[/]')
          .replace(/^\*+(?= )/, (stars) => '#'.repeat(Math.min(stars.length + 1, 6))),
  );

/** Each keyword, the file's own first, and whether it means finished. */
function keywords(lines: string[]): Map<string, boolean> {
  const declared = lines.flatMap((line) => /^#\+(?:SEQ_|TYP_)?TODO:(.*)/i.exec(line)?.[1] ?? []);
  const states = new Map<string, boolean>();
  for (const sequence of [
    ...declared,
    'TODO NEXT STARTED DOING WAITING WAIT HOLD BLOCKED IN-PROGRESS | DONE CANCELLED CANCELED',
  ]) {
    const words: string[] = sequence.replace(/\([^()]*\)/g, '').match(/\S+/g) ?? [];
    const firstDone = words.includes('|') ? words.indexOf('|') : words.length - 1;
    for (const [index, word] of words.entries())
      if (word !== '|' && !states.has(word)) states.set(word, index >= firstDone);
  }
  return states;
}

function withoutBlocks(lines: string[]): string[] {
  let inside = false;
  return lines.map((line) => {
    const edge = /^\s*#\+(begin|end)_/i.exec(line)?.[1];
    if (edge) inside = edge.toLowerCase() === 'begin';
    return inside || edge ? '' : line;
  });
}
