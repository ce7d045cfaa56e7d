import { dedent, type Entry, editOf } from './entry.js';
import { holdsNoTasks, saysDone } from './words.js';

const HEADLINE = /^(\*+) +(\S+)(.*)/;

export const isOrg = (path: string, lines: string[]): boolean =>
  /\.org$/i.test(path) ||
  (!/\.(?:md|markdown)$/i.test(path) &&
    lines.some((line) => /^#\+(?:title|todo):|-\*- .{0,10}org|^\*{2,} [^*]+$/i.test(line)));

/** Headlines with a keyword. What is under one belongs to it. */
export function readOrg(lines: string[]): Entry[] {
  const states = keywords(lines);
  const entries: Entry[] = [];
  let current: { entry?: Entry; depth: number } | undefined;
  withoutBlocks(lines).forEach((text, line) => {
    const [, stars = '', word = '', rest = ''] = HEADLINE.exec(text.slice(0, 2000)) ?? [];
    if (!stars || (current && stars.length > current.depth)) return;
    if (current?.entry) current.entry.end = line;
    current = undefined;
    const done = states.get(word);
    if (done === undefined) {
      const name = word + rest;
      if (word === 'COMMENT' || /:ARCHIVE:/.test(rest) || saysDone(name) || holdsNoTasks(name))
        current = { depth: stars.length };
      return;
    }
    const title = rest.replace(/\s:[\w@:]+:\s*$|\[#[A-Z]\]|\[\d*(?:\/\d*|%)\]/g, '').trim();
    const finished = [...states].find(([, isDone]) => isDone)?.[0] ?? 'DONE';
    const tick = editOf(lines, line, /[^*\s]+/, finished);
    const entry = { title, body: '', line, end: lines.length, done, explicit: true, tick };
    current = { entry, depth: stars.length };
    if (title) entries.push(entry);
  });
  return entries.map((entry) => ({ ...entry, body: dedent(lines.slice(entry.line + 1, entry.end)) }));
}

/** An outline with no keywords, as Markdown, line for line. */
export const orgAsMarkdown = (lines: string[]): string[] =>
  withoutBlocks(lines).map((line) =>
    line.startsWith('#') ? '' : line.replace(/^\*+(?= )/, (stars) => '#'.repeat(Math.min(stars.length + 1, 6))),
  );

/** Each keyword, the file's own first, and whether it means finished. */
function keywords(lines: string[]): Map<string, boolean> {
  const declared = lines.flatMap((line) => /^#\+(?:SEQ_|TYP_)?TODO:(.*)/i.exec(line)?.[1] ?? []);
  const states = new Map<string, boolean>();
  for (const sequence of [...declared, 'TODO NEXT STARTED DOING WAITING IN-PROGRESS | DONE CANCELLED CANCELED']) {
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
