import { indentOf } from './entry.js';
import { FIELD } from './fields.js';
import type { Block } from './outline.js';
import { isGroup, saysDone } from './words.js';

const CAPTION = /[:：]$|^[A-Z\d\s\p{P}\p{S}]+$|^=.*=$|\b(?:TODO|[Tt]o-?[Dd]o) (?:[Ll]ist|file) for\b/u;
const BOLD_LINE = /^(?:\*\*|__)[^\n]+(?:\*\*|__)[^\p{L}\n:]*\n/u;

/** Each line of a paragraph as a block, with the lines that it wraps onto or that are indented under it. */
export function bareLines(lines: string[], paragraph: Block): Block[] {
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
export const isCaption = ({ text }: Block): boolean => CAPTION.test(text) || namesSection(text);

/** A caption that may as well be a task: several words, in capitals. */
export const isShouted = ({ text }: Block): boolean =>
  /^[A-Z]+(?: [A-Z\d]+){2,}[.!]*$/.test(text) && !namesSection(text);

// As a bare word, this is more likely a thing to do than a caption.
const NOUN = /^[Aa]rchive$/;

const namesSection = (text: string): boolean =>
  isGroup(text) ||
  /^on hold$/i.test(text) ||
  (/^\P{L}*\p{L}+\P{L}*$/u.test(text) && !NOUN.test(text) && saysDone(text));
