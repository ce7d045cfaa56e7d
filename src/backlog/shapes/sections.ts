import { bareLines, isCaption } from './bare-lines.js';
import type { Entry } from './entry.js';
import { isDoneHeading, isTaskHeading, readHeading } from './heading.js';
import { PLACEHOLDER, readItem } from './list.js';
import { NOTE } from './loose.js';
import { type Block, plainText } from './outline.js';
import { readTable } from './table.js';
import { holdsNoTasks, isBackground, isGroup, saysDone } from './words.js';

/** What the headings above a block make of it. */
interface Scope {
  topics: string[];
  done: boolean;
  background: boolean;
  /** With no lists to go by, headings over prose are the tasks, or else the bare lines. */
  fallback?: Fallback;
}
export type Fallback = 'headings' | 'lines';

// This few plain bullets, among this many times as much prose, are a detail of the prose.
const STRAY_BULLETS = 5;

/** The tasks of a document that lists several. */
export function readSections(lines: string[], root: Block, fallbacks: Fallback[]): Entry[] {
  const read = (fallback?: Fallback): Entry[] =>
    readSection(lines, root, { topics: [], done: false, background: false, fallback });
  const isListed = ({ line }: Entry): boolean => !NOTE.test(lines[line] ?? '');
  const listed = read();
  const isProse = ({ line, id, explicit }: Entry): boolean => !id && !explicit && /^#/.test(lines[line] ?? '');
  if (listed.length > 0 && listed.every(isProse)) return read('headings');
  const count = listed.filter(isListed).length;
  if (listed.some((entry) => isListed(entry) && (entry.explicit || entry.done))) return listed;
  for (const fallback of count > STRAY_BULLETS ? [] : fallbacks) {
    const entries = read(fallback);
    if (entries.filter(isListed).length > count * STRAY_BULLETS) return entries;
  }
  if (!fallbacks.includes('lines')) return listed;
  // Where a bare line may be a task, so may a heading over prose that stands between the lists.
  const starts = new Set(listed.map(({ line }) => line));
  const described = new Set(headingsIn(root).flatMap((heading) => (hasProse(heading) ? heading.line : [])));
  return read('headings').filter(({ line }) => starts.has(line) || described.has(line));
}

const headingsIn = ({ children }: Block): Block[] =>
  children.flatMap((block) => (block.kind === 'heading' ? [block, ...headingsIn(block)] : []));

const hasProse = ({ children }: Block): boolean =>
  children.some(({ kind, text }) => kind === 'paragraph' && !PLACEHOLDER.test(plainText(text)));

function readSection(lines: string[], section: Block, scope: Scope): Entry[] {
  const isDocument =
    section.level === 0 && section.children.filter(({ level, kind }) => kind === 'heading' && level === 1).length === 1;
  const sorts = section.kind === 'heading' && section.level > 1 && isGroup(section.text);
  let label = '';
  let underDone = false;
  return section.children.flatMap((block): Entry[] => {
    if (block.kind === 'heading') {
      const name = plainText(block.text);
      if (isDocument && block.level === 1 && !isGroup(name) && !saysDone(name)) return readSection(lines, block, scope);
      if (holdsNoTasks(name)) return [];
      if (isTaskHeading(block, scope.fallback === 'headings' || sorts))
        return within(scope, [readHeading(lines, block)]);
      return readSection(lines, block, {
        ...scope,
        topics: isGroup(name) || saysDone(name) ? scope.topics : [...scope.topics, name],
        done: scope.done || isDoneHeading(block),
        background: isBackground(name) || (scope.background && !isGroup(name)),
      });
    }
    if (block.kind === 'paragraph') label = labelOf(block);
    if (block.kind === 'code') label = foldOf(lines, block) ?? label;
    if (label && holdsNoTasks(label)) return [];
    const labelled = label
      ? { ...scope, done: scope.done || saysDone(label), background: scope.background || isBackground(label) }
      : scope;
    if (block.kind === 'table') return within(labelled, readTable(lines, block));
    if (isTodoCallout(block)) return readSection(lines, block, labelled);
    if (block.kind === 'item') return readListed(lines, block, labelled);
    if (block.kind !== 'paragraph' || scope.fallback !== 'lines') return [];
    return bareLines(lines, block).flatMap((bare) => {
      if (!isCaption(bare)) return within({ ...scope, done: scope.done || underDone }, readItem(lines, bare));
      if (/\p{L}/u.test(bare.text)) underDone = saysDone(bare.text);
      return [];
    });
  });
}

const isTodoCallout = ({ kind, children }: Block): boolean =>
  kind === 'quote' && /^\[!todo\]/i.test(children[0]?.text ?? '');

/** A short line of text heads the list under it. */
function labelOf({ text }: Block): string {
  const line = plainText(text.slice(text.lastIndexOf('\n') + 1));
  return /^[^:：]{1,40}[:：]?$/.test(line) && !line.endsWith('.') ? line : '';
}

/** The summary of a `<details>` fold heads what is in it, and nothing after it. */
function foldOf(lines: string[], { line, end }: Block): string | undefined {
  const html = lines.slice(line, end).join(' ').slice(0, 1000);
  if (!/^\s*<\/?(?:details|summary)/.test(html)) return undefined;
  return /<summary>(.*)<\/summary>(?!.*<\/details>)/.exec(html)?.[1]?.replace(/<[^>]*>/g, '') ?? '';
}

/** A bullet such as "Done" or "High priority" over a list of its own is a heading. */
function readListed(lines: string[], item: Block, scope: Scope): Entry[] {
  const heads = item.children.length > 0 && /^[*_]{0,2}\p{L}[\p{L} ]{0,30}[*_:]{0,3}$/u.test(item.text);
  if (heads && holdsNoTasks(item.text)) return [];
  if (heads && (isGroup(item.text) || saysDone(item.text))) {
    return readSection(lines, item, { ...scope, done: scope.done || saysDone(item.text) });
  }
  return within(scope, readItem(lines, item));
}

const within = (scope: Scope, entries: Entry[]): Entry[] =>
  entries
    .filter(({ explicit }) => explicit || !scope.background)
    .map((entry) =>
      Object.assign(entry, { done: entry.done || scope.done, context: scope.topics.join(' › ') || undefined }),
    );
