import MarkdownIt, { type Token } from 'markdown-it';
import { fence } from '../markdown.js';
import { plain } from '../text.js';

/** A heading of a template, and what is under it, as Markdown that cannot reach beyond itself. */
export interface Section {
  /** Empty for what comes before the first heading. */
  heading: string;
  blocks: { text: string; isCode: boolean }[];
}

const parser = new MarkdownIt({ html: true }).disable('reference');

/** A label in bold on a line of its own serves as a heading. */
const LABEL = /^\*\*[^*\n]+\*\*:?$/;

/** Comments are instructions to the author, and are left out. */
export function readSections(template: string): Section[] {
  const sections: Section[] = [{ heading: '', blocks: [] }];
  for (const { token, source } of blocksOf(withoutHtml(plain(template)))) {
    const isCode = isCodeBlock(token);
    // A fence that was never closed would take in all that follows.
    const text = isCode ? fence(token.content, /^\w*/.exec(token.info)?.[0]) : asText(source);
    if (token.type === 'heading_open' || LABEL.test(text)) sections.push({ heading: text, blocks: [] });
    else sections.at(-1)?.blocks.push({ text, isCode });
  }
  return sections;
}

const isCodeBlock = ({ type }: Token): boolean => type === 'fence' || type === 'code_block';

function blocksOf(markdown: string): { token: Token; source: string }[] {
  const lines = markdown.split('\n');
  return parser
    .parse(markdown, {})
    .flatMap((token) =>
      token.level === 0 && token.map ? { token, source: lines.slice(...token.map).join('\n') } : [],
    );
}

const CODE_SPAN = /(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)/g;
const HIDDEN = new RegExp(
  String.raw`${CODE_SPAN.source}|<!--[^]*?-->|<\/?(?:details|summary|div|p|br|hr|b|i|em|strong|sub|sup|small)\b[^<>]*>`,
  'gi',
);

const withoutHtml = (markdown: string): string =>
  blocksOf(markdown)
    .map(({ token, source }) =>
      isCodeBlock(token) ? source : source.replace(HIDDEN, (found, ticks) => (ticks ? found : '')),
    )
    .join('\n\n')
    // What is left of an HTML block is read as Markdown.
    .replace(/^( {0,3})<(?!https?:)/gm, '$1&lt;');

const LIVE = new RegExp(String.raw`${CODE_SPAN.source}|\\[^@<]|\\?<(?!https?:)|(?<![a-z\d/])@(?=[a-z\d])`, 'gi');

// A web address would swallow a backslash, so none is relied on.
const STILLED: Record<string, string> = { '<': '&lt;', '\\<': '&lt;', '@': '＠' };

/** It keeps its links and emphasis, opens no HTML and notifies nobody. */
const asText = (source: string): string => source.replace(LIVE, (found) => STILLED[found] ?? found).trimEnd();
