import { dirname, isAbsolute, join } from 'node:path';
import type { Repo } from '../git/run.js';
import { filesHolding, type Search } from '../git/search.js';
import { pathIn, type TextFile } from './file.js';
import type { Entry } from './shapes/entry.js';

const MAX_POINTERS = 200;
const NOTE = /(^\s*(?:[-*] )?|(?:\/\/+|#+|\/\*+|<!--|--|;+|%|\*)\s?)TODO(?:\([^)]{0,40}\))?:\s*(\S.*)/;
const PATH = /[\w@.-]*(?:\/[\w@.-]*)+|[\w-][\w.-]*\.[a-z]\w{0,9}\b/gi;

/**
 * The files with `TODO:` notes that a task file points to: by a path on a line that speaks of TODOs, or by a link or
 * "see" that belongs to no task. A task that merely names the file it is about points to nothing.
 */
export async function pointedTo(repo: Repo, file: TextFile, entries: Entry[]): Promise<Search> {
  const owners = new Array<Entry | undefined>(file.lines.length);
  for (const entry of entries) owners.fill(entry, entry.line, entry.end);
  const mentions = file.lines.flatMap((whole, index) => {
    const line = whole.slice(0, 500);
    const owner = owners[index];
    const speaksOfNotes = /\bTODOs?\b(?!\.\w)/.test(line.replace(/^\W*TODO:/, ''));
    const points = owner ? !owner.done && speaksOfNotes : speaksOfNotes || /\]\(|\bsee\b/i.test(line);
    return points ? (line.replace(/\w+:\/\/\S+/g, '').match(PATH) ?? []) : [];
  });
  const paths = mentions
    .map((mention) => mention.replace(/\.$/, ''))
    .filter((mention) => /\w/.test(mention))
    .flatMap((mention) => [mention, join(dirname(file.path), mention)])
    .map((mention) => pathIn(repo.repo, mention))
    .filter((path) => path && !isAbsolute(path));
  return paths.length === 0 ? { paths } : filesHolding(repo, 'TODO:', [...new Set(paths)].slice(0, MAX_POINTERS));
}

/** The `TODO:` comments in a file, each with the comment lines that carry it on. */
export const readNotes = ({ path, lines }: TextFile): Entry[] =>
  lines.flatMap((text, line) => {
    const [, opener = '', note] = text.includes('TODO') ? (NOTE.exec(text.slice(0, 1000)) ?? []) : [];
    if (!note) return [];
    const sign = opener.trim();
    const following = lines.slice(line + 1, line + 10).map((next) => next.trim());
    const length = following.findIndex(
      (next) => !sign || !next.startsWith(`${sign} `) || next.includes('TODO') || sign === '-',
    );
    const more = following.slice(0, length < 0 ? undefined : length).map((next) => next.slice(sign.length).trim());
    const title = note.replace(/\*\/.*|-->.*/, '').trim();
    const body = [...more, `This is a TODO note in ${path}. Remove the note with the work.`].join('\n');
    return title ? { title, body, line, end: line + 1, done: false, explicit: false, isNote: true, tick: [] } : [];
  });
