import MarkdownIt, { type Token } from 'markdown-it';
import { indentOf } from './entry.js';

/** A piece of Markdown, from `line` to just before `end`. A heading's children are all that stands under it. */
export interface Block {
  kind: 'heading' | 'item' | 'paragraph' | 'table' | 'row' | 'cell' | 'quote' | 'code';
  /** Its own inline Markdown; for an item, the first paragraph. */
  text: string;
  line: number;
  end: number;
  /** A heading's depth, or an item's indent. */
  level: number;
  children: Block[];
}

const KINDS: Record<string, Block['kind']> = {
  heading_open: 'heading',
  list_item_open: 'item',
  paragraph_open: 'paragraph',
  table_open: 'table',
  tr_open: 'row',
  th_open: 'cell',
  td_open: 'cell',
  blockquote_open: 'quote',
  fence: 'code',
  code_block: 'code',
  html_block: 'code',
};

const MAX_INDENT = 32;
const TOO_MANY_MARKERS =
  /^((?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){3}[ \t]*)(?=>|[-*+][ \t]|\d{1,9}[.)][ \t])(?![-*\s]*$)/;

// Markdown would read a label that comes straight after a list as more of its last item.
const LABEL =
  /^(?![*_]*(?:done when|may change|after|depends on|blocked by))[*_]{0,2}\p{L}[^:：]{0,40}[:：][*_]{0,2}\s*$/iu;
const LISTED = /^(?:\s+\S|[-*+] |\d+[.)] )/;

// And it would read all that comes straight after a tag, such as <img> or <summary>, as HTML.
const TAG = /^ {0,3}<\/?[a-z]/i;

const parser = new MarkdownIt({ html: true }).disable('reference');

/** The whole document, as a heading of depth 0. */
export function outline(lines: string[]): Block {
  const root: Block = { kind: 'heading', text: '', line: 0, end: lines.length, level: 0, children: [] };
  const open = [root];
  const parsed = lines.flatMap((text, line) => {
    const own = { text: shallow(text), line };
    return needsGap(lines[line - 1] ?? '', text) ? [{ text: '', line }, own] : own;
  });
  const tokens: Token[] = [];
  parser.block.parse(parsed.map(({ text }) => text).join('\n'), parser, {}, tokens);
  for (const token of tokens) {
    const parent = open.at(-1) ?? root;
    const kind = KINDS[token.type];
    if (token.type === 'inline') parent.text = token.content;
    else if (token.nesting < 0) open.pop();
    else if (!kind) open.push(parent);
    else {
      const [line = parent.line, end = parent.end] = token.map?.map((at) => parsed[at]?.line ?? lines.length) ?? [];
      const level = kind === 'heading' ? Number(token.tag.slice(1)) : indentOf(lines[line]);
      const block: Block = { kind, text: '', line, end, level, children: [] };
      const leads = parent.kind === 'item' && !parent.text && !parent.children.length && /^[ph]/.test(token.tag);
      if (!leads) parent.children.push(block);
      if (token.nesting > 0) open.push(leads ? parent : block);
    }
  }
  return nest(root);
}

export const descendants = (block: Block): Block[] => block.children.flatMap((child) => [child, ...descendants(child)]);

/** One line of Markdown as it reads. Code spans are kept, and so are tags and stars that are the text's subject. */
export function plainText(markdown: string): string {
  const line = markdown.slice(0, 1000).replace(/\s+/g, ' ').trim();
  if (!/[*_[<\\&~]/.test(line)) return line;
  const tokens = inlineTokens(line.replace(FORMATTED_START, '$2'));
  const literalStars: boolean[] = [];
  let text = '';
  for (const [at, { type, content, markup, nesting }] of tokens.entries()) {
    if (type === 'code_inline') text += markup + content + markup;
    else if (type === 'html_inline') text += tagAsText(content, text, tokens[at + 1]?.content ?? '');
    else if (markup.startsWith('*')) {
      // Stars that open within a word are a glob or a product: `src/**/*.ts`, `2*3*4`.
      if (nesting > 0) literalStars.push(/[\w/.]$/.test(text) || (literalStars.at(-1) ?? false));
      if (nesting > 0 ? literalStars.at(-1) : literalStars.pop()) text += markup;
    }
    // `__init__` is far more often a name than bold text.
    else text += markup === '__' ? markup : content;
  }
  return text.trim();
}

export const inlineTokens = (line: string): Token[] => parser.parseInline(line, {})[0]?.children ?? [];

// Only a pair of tags that opens the line is taken for formatting.
const FORMATTED_START = /(?<=^[^\p{L}<`]{0,6})<(s|del|strike|b|em|strong)>(\S(?:.*?\S)??)<\/\1>/u;

function tagAsText(tag: string, before: string, after: string): string {
  // In the middle of a sentence, a comment is what it speaks of.
  if (tag.startsWith('<!--')) return /\p{L} $/u.test(before) && /^ \p{Ll}/u.test(after) ? tag : '';
  return /^<br\b/.test(tag) && /\S$/.test(before) ? ' ' : tag;
}

const needsGap = (above: string, line: string): boolean =>
  (LISTED.test(above) && LABEL.test(line)) || (TAG.test(above) && /^\s*(?:[-*+|]|\d+[.)]|#{1,6}) /.test(line));

/** Bounds how deep a line can nest, since the parser drops the rest of a document that goes too deep. */
const shallow = (line: string): string =>
  (indentOf(line) > MAX_INDENT ? ' '.repeat(MAX_INDENT) + line.trimStart() : line).replace(TOO_MANY_MARKERS, '$1\\');

/** Moves blocks under their headings, and an item that is indented too little for Markdown under the one above. */
function nest(root: Block): Block {
  const headings = [root];
  for (const block of root.children.splice(0)) {
    while (block.kind === 'heading' && (headings.at(-1)?.level ?? 0) >= block.level) {
      (headings.pop() ?? root).end = block.line;
    }
    const { children } = headings.at(-1) ?? root;
    const above = children.at(-1);
    if (block.kind === 'item' && above?.kind === 'item' && block.level >= above.level + 2) {
      above.children.push(block);
      above.end = block.end;
    } else children.push(block);
    if (block.kind === 'heading') headings.push(Object.assign(block, { end: root.end }));
  }
  return root;
}
