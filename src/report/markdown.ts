import { code, inline, opening, ticksAround } from './escape.js';
import { clip, plain } from './text.js';

/** A part that may be absent, so that `condition && text` can stand in a list. */
export type Maybe = string | false | undefined;

export const present = (parts: Maybe[]): string[] => parts.filter((part): part is string => Boolean(part));

export const lines = (parts: Maybe[]): string => present(parts).join('\n');

export const paragraphs = (parts: Maybe[]): string => present(parts).join('\n\n');

export const bullets = (items: Maybe[]): string =>
  present(items)
    .map((item) => bullet('- ', item))
    .join('\n');

export const numbered = (items: string[]): string => items.map((item, at) => bullet(`${at + 1}. `, item)).join('\n');

/** A closing run of `#` would be dropped from a heading. */
export const heading = (depth: number, text: string): string =>
  `${'#'.repeat(depth)} ${text.trimEnd().replace(/ (#+)$/, ' \\$1')}`;

export const table = (header: string[], rows: string[][]): string =>
  [header, header.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((text) => text || '—').join(' | ')} |`)
    .join('\n');

/** The text byte for byte, in a fence that it cannot close. */
export function fence(text: string, language = ''): string {
  const ticks = ticksAround(text, 3);
  return `${ticks}${language}\n${text}${text.endsWith('\n') ? '' : '\n'}${ticks}`;
}

/** Commands that lose their lines, or their end, when they are put in a line of Markdown. */
export const needsFence = (text: string): boolean => /\n/.test(plain(text).trim()) || text.length > 4000;

/** A fence at the margin, since one in a list is indented, which a heredoc or a Python script does not survive. */
export function verbatim(title: string, text: string): string {
  const block = fence(plain(text).trim());
  // Scripts find the log's own status and headings at the start of a line.
  return `${title}\n\n${/^(Status:|#+ )/m.test(block) ? block.replace(/^/gm, ' ') : block}`;
}

/** Only a plain web address becomes a link. */
export const link = (label: string, url: string): string =>
  isWebAddress(url) ? `[${label}](${url})` : code(url.replaceAll('|', '%7C'));

export const isWebAddress = (url: string): boolean => /^https?:\/\/[\w.~:/?#[\]@!$&'+,;=%-]{1,1000}$/.test(url);

/** A labelled list item. Lines after the first are often output or YAML, so they keep their layout. */
export function field(label: string, text: string): string {
  const [first = '', ...rest] = clip(plain(text).trim(), 4000).split('\n');
  const line = `**${label}:** ${inline(first)}`.trimEnd();
  return rest.length === 0 ? line : `${line}\n${fence(rest.join('\n'))}`;
}

/** Someone's account, with its paragraphs, bullets and code blocks. */
export function account(text: string): string {
  const parts = clip(plain(text).trim(), 4000).split(/^```[\w-]*(?:\n|$)/m);
  return paragraphs(parts.map((part, at) => (at % 2 === 1 ? fence(part) : proseLines(part))));
}

export const quotation = (text: string): string =>
  account(text)
    .split('\n')
    .map((line) => (line ? `> ${line}` : '>'))
    .join('\n');

const proseLines = (text: string): string =>
  text
    .trim()
    .split('\n')
    .map((line) => {
      const item = /^\s*[-*+] +(\S.*)$/.exec(line)?.[1];
      return item ? `- ${opening(item)}` : opening(line);
    })
    .join('\n');

const bullet = (marker: string, item: string): string =>
  marker + item.replace(/\n(?!\n)/g, `\n${' '.repeat(marker.length)}`);
