import { indentOf } from './entry.js';

const BULLET = /^[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]/;
export const NOTE = /^(?:TODO|FIXME)(?:\([^)]{0,40}\))?[:：]\s*(?=\S)/;

/** Rewrites the bullets that people type as ones that Markdown knows, line for line. */
export function tidyBullets(lines: string[]): string[] {
  let underNote = false;
  return lines.map((raw) => {
    const line = raw
      .replaceAll('\u00a0', ' ')
      .replace(/^([ \t]*)[•◦▪‣●–—・][ \t]*(?=[^\s–—])/, '$1- ')
      .replace(/^([ \t]*)[-*+]?(?=\[[ xX]?\][ \t]|[☐☑☒✔][ \t])/, '$1- ')
      .replace(/^-(?=\p{L})/u, '- ');
    if (NOTE.test(line)) {
      underNote = true;
      return `- ${line}`;
    }
    underNote &&= BULLET.test(line) && !/^\S+ \[.\]/.test(line);
    return underNote ? `  ${line}` : line;
  });
}

/** Moves indented lists to the margin, since Markdown would take them for code; in plain text, paragraphs too. */
export function unindent(lines: string[], paragraphs: boolean): string[] {
  let margin: number | undefined;
  return lines.map((raw, index) => {
    if (!raw.trim()) return '';
    // In plain text, tildes underline a heading, and open no code block.
    if (paragraphs && /^~{3,}\s*$/.test(raw) && lines[index - 1]?.trim().length === raw.trim().length) return '---';
    const line = raw.replace(/^([ \t]+)o(?=[ \t])/, '$1-').replace(/^([ \t]*)#\.(?= )/, '$11.');
    const indent = indentOf(line);
    const starts = BULLET.test(line) || (paragraphs && indent > 0 && (indent === margin || !lines[index - 1]?.trim()));
    if (margin === undefined || indent <= margin) margin = starts ? indent : undefined;
    return margin === undefined ? line : ' '.repeat(indent - margin) + line.trimStart();
  });
}
