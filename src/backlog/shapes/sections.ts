import { type Entry, indentOf, type Omission } from './entry.js';
import { FIELD } from './fields.js';
import { isDoneHeading, isTaskHeading, ownStatus, readHeading } from './heading.js';
import { createLegend } from './legend.js';
import { isOnlyALink, PLACEHOLDER, readItem } from './list.js';
import { NOTE } from './loose.js';
import { hasBox, steps } from './marks.js';
import { type Block, plainText } from './outline.js';
import { byRemark, isStatusName, saysHold, stateOf } from './status.js';
import { readTable } from './table.js';
import { holdsNoTasks, isBackground, isGroup, isLog, saysDone } from './words.js';

/** What the headings above a block make of it. */
interface Scope {
  topics: string[];
  done: boolean;
  /** Plain items tell of the past. */
  log: boolean;
  aside?: string;
  /** The heading under which only a box is a task. */
  background?: string;
  /** With no lists to go by, headings over prose are the tasks, or else the bare lines. */
  fallback?: Fallback;
  spellOut: (status: string) => string;
  omitted: Omission[];
}
export type Fallback = 'headings' | 'lines';

export interface Reading {
  entries: Entry[];
  omitted: Omission[];
}

// This few plain bullets, among this many times as much prose, are a detail of the prose.
const STRAY_BULLETS = 5;

/** The tasks of a document that lists several. */
export function readSections(lines: string[], root: Block, fallbacks: Fallback[]): Reading {
  const spellOut = createLegend(lines);
  const read = (fallback?: Fallback): Reading => {
    const scope = { topics: [], done: false, log: false, fallback, spellOut, omitted: [] };
    return { entries: readSection(lines, root, scope), omitted: scope.omitted };
  };
  const isListed = ({ line }: Entry): boolean => !NOTE.test(lines[line] ?? '');
  const plain = read();
  const listed = plain.entries;
  const isProse = ({ line, id, explicit }: Entry): boolean => !id && !explicit && /^#/.test(lines[line] ?? '');
  if (listed.length > 0 && listed.every(isProse)) return read('headings');
  const count = listed.filter(isListed).length;
  if (listed.some((entry) => isListed(entry) && (entry.explicit || entry.done))) return plain;
  for (const fallback of count > STRAY_BULLETS ? [] : fallbacks) {
    const reading = read(fallback);
    if (reading.entries.filter(isListed).length > count * STRAY_BULLETS) return reading;
    if (count === 0 && fallback === 'lines') return reading;
  }
  if (!fallbacks.includes('lines')) return plain;
  // Where a bare line may be a task, so may a heading over prose that stands between the lists.
  const starts = new Set(listed.map(({ line }) => line));
  const described = new Set(headingsIn(root).flatMap((heading) => (hasProse(heading) ? heading.line : [])));
  const { entries, omitted } = read('headings');
  return { entries: entries.filter(({ line }) => starts.has(line) || described.has(line)), omitted };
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
  let caption = '';
  return section.children.flatMap((block): Entry[] => {
    if (block.kind === 'heading') {
      const name = plainText(block.text);
      if (isDocument && block.level === 1 && !isGroup(name) && !saysDone(name) && !isLog(name))
        return readSection(lines, block, scope);
      if (holdsNoTasks(name) && !hasBox(block.text)) return omit(scope, block, under(name));
      if (isTaskHeading(block, scope.fallback === 'headings' || sorts))
        return within(scope, [readHeading(lines, block)]);
      return readSection(lines, block, {
        ...beneath(
          name,
          block,
          { ...scope, background: isGroup(name) ? undefined : scope.background },
          isDoneHeading(block),
        ),
        topics: isGroup(name) || saysDone(name) ? scope.topics : [...scope.topics, name],
      });
    }
    if (block.kind === 'paragraph') label = labelOf(block);
    if (block.kind === 'code') label = foldOf(lines, block) ?? label;
    if (label && holdsNoTasks(label)) return omit(scope, block, under(label));
    const labelled = label ? beneath(label, block, scope) : scope;
    if (block.kind === 'table') return within(labelled, readTable(lines, block, scope.spellOut));
    if (isTodoCallout(block)) return readSection(lines, block, labelled);
    if (block.kind === 'quote') return omit(scope, block, 'It is inside a quotation');
    if (block.kind === 'code') return omit(scope, block, whyCode(lines[block.line] ?? ''));
    if (block.kind === 'item') return readListed(lines, block, labelled);
    if (block.kind !== 'paragraph' || scope.fallback !== 'lines') return [];
    return bareLines(lines, block).flatMap((bare) => {
      if (!isCaption(bare)) return within(beneath(caption, bare, scope), readItem(lines, bare));
      if (isShouted(bare)) omit(scope, bare, 'It is all in capitals, so it is read as a heading', bare.text);
      if (/\p{L}/u.test(bare.text)) caption = isBackground(bare.text) ? '' : bare.text;
      return [];
    });
  });
}

/** The scope of a block that a heading or a label stands over. */
function beneath(name: string, block: Block, scope: Scope, done = saysDone(name)): Scope {
  const status = (block.kind === 'heading' && ownStatus(block)) || '';
  const byField = stateOf(status) === 'aside' ? `${under(name)}, whose status is "${status.slice(0, 100)}"` : undefined;
  if (done) omit(scope, block, `${under(name)}, which says that it is finished`);
  return {
    ...scope,
    done: scope.done || done,
    log: scope.log || isLog(name),
    aside: saysHold(name) || byRemark(name).aside ? under(name) : (byField ?? scope.aside),
    background: isBackground(name) ? name : scope.background,
  };
}

const under = (name: string): string =>
  `It stands under "${plainText(name)
    .replace(/[:：]$/, '')
    .slice(0, 100)}"`;

function omit({ omitted }: Scope, { line, end }: Pick<Block, 'line' | 'end'>, reason: string, title?: string): [] {
  omitted.push({ line, end, reason, title });
  return [];
}

function whyCode(firstLine: string): string {
  if (/^\s*<!--/.test(firstLine)) return 'It is inside a comment';
  if (/^\s*</.test(firstLine)) return 'It is inside HTML';
  return /^\s*(?:```|~~~)/.test(firstLine) ? 'It is inside a code block' : 'It is indented as a code block';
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
  if (heads && holdsNoTasks(item.text)) return omit(scope, item, under(item.text));
  if (heads && [isGroup, saysDone, saysHold, isLog].some((says) => says(item.text))) {
    return readSection(lines, item, beneath(item.text, item, scope));
  }
  const entries = readItem(lines, item);
  if (entries.length > 0) return within(scope, entries);
  const own = { line: item.line, end: item.line + 1 };
  if (hasBox(item.text)) omit(scope, own, 'It is empty, a placeholder or a legend');
  else if (isOnlyALink(item.text) && !item.text.includes('](#') && !scope.done && !scope.background)
    omit(scope, own, 'It is only a link, and has no box', plainText(item.text));
  // What is no task itself may still have tasks under it.
  return steps(item).open.length > 0 ? readSection(lines, item, scope) : [];
}

function within(scope: Scope, entries: Entry[]): Entry[] {
  const { background } = scope;
  return entries.flatMap((entry) => {
    const done = entry.done || scope.done || (scope.log && !entry.explicit);
    if (background && (!entry.explicit || (isStatusName(entry.title) && entry.title.length < 20))) {
      const reason = `${under(background)}, and ${entry.explicit ? 'only names a status' : 'has no box'}`;
      return done ? [] : omit(scope, entry, reason, entry.title);
    }
    return Object.assign(entry, {
      done,
      aside: entry.aside ?? scope.aside,
      context: scope.topics.join(' › ') || undefined,
    });
  });
}

const CAPTION = /[:：]$|^[A-Z\d\s\p{P}\p{S}]+$|^=.*=$|\b(?:TODO|[Tt]o-?[Dd]o) (?:[Ll]ist|file) for\b/u;
const BOLD_LINE = /^(?:\*\*|__)[^\n]+(?:\*\*|__)[^\p{L}\n:]*\n/u;

/** Each line of a paragraph as a block, with the lines that it wraps onto or that are indented under it. */
function bareLines(lines: string[], paragraph: Block): Block[] {
  const texts = paragraph.text.split('\n');
  if (BOLD_LINE.test(paragraph.text) && !namesSection(texts[0] ?? '')) return [paragraph];
  const isProse = paragraph.text.endsWith('.') && /[^.\n]\n/.test(paragraph.text);
  const blocks: Block[] = [];
  texts.forEach((text, index) => {
    const line = paragraph.line + index;
    const above = blocks.at(-1);
    const wrapped = (lines[line - 1] ?? '').length >= 60 && (isProse || /^\p{Ll}/u.test(text));
    const level = indentOf(text);
    if (above && (wrapped || FIELD.test(text) || (level > above.level && !namesSection(above.text)))) {
      Object.assign(above, { text: `${above.text}\n${text}`, end: line + 1 });
    } else blocks.push({ ...paragraph, text: text.trimStart(), line, end: line + 1, level });
  });
  return blocks;
}

/** Whether a bare line heads those below it, and is no task itself. */
const isCaption = ({ text }: Block): boolean => CAPTION.test(text) || namesSection(text);

/** A caption that may as well be a task: several words, in capitals. */
const isShouted = ({ text }: Block): boolean => /^[A-Z]+(?: [A-Z\d]+){2,}[.!]*$/.test(text) && !namesSection(text);

// As a bare word, this is more likely a thing to do than a caption.
const NOUN = /^[Aa]rchive$/;

const namesSection = (text: string): boolean =>
  isGroup(text) ||
  /^on hold$/i.test(text) ||
  (/^\P{L}*\p{L}+\P{L}*$/u.test(text) && !NOUN.test(text) && saysDone(text));
