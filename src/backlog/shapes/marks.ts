import { type Edit, editOf } from './entry.js';
import { NOTE } from './loose.js';
import { type Block, descendants, plainText } from './outline.js';
import { DONE_SIGN } from './words.js';

const BOX = /^(?:[[［]\s?([\sxX✓✔√✅☑×хХ❌✗✘~/>?!-]?)\ufe0f?\s?[\]］](?![([])(?:\*(?= ))?|([☐⬜🔲])\ufe0f?)\s*/u;
const STRUCK = /^[*_]{0,2}(?:\d+\.\s*)?(?:~~.+~~|~[^~]+~$|<(s|del|strike)>\S.*<\/\1>)/;
// A mark that has no agreed meaning: `[o]`, `[*]`.
const OTHER_BOX = /^\[[^\d\]]\] /u;
const DONE_WORD = '(?:done|completed?|fixed|implemented|shipped|cancell?ed|wontfix)';
const DONE_REMARK = new RegExp(
  `^[[(]${DONE_WORD}[\\])]|^done ?[:-] |[[(]${DONE_WORD}(?: (?:in|on) [^()]{1,30}|[ :,]+[v\\d][^()]{0,20})?[\\])]\\.?$| [-–—] ${DONE_WORD}[.!]?$|@(?:done|cancelled)\\b`,
  'i',
);
const DONE_CAPITALS = /^(?:DONE|FIXED|CANCELL?ED|WONTFIX)\b| DONE[.!]?$/;
const EDGE_SIGN = new RegExp(`^(?:${DONE_SIGN.source}|:(?:white|heavy)_check_mark:)|✅\ufe0f?$|[✔✓]\ufe0f?$`, 'u');
const ESCAPE = /\\[!-/:-@[-`{-~]|&#?\w+;/;

/** What the first line of an item or heading says of itself. */
export function readMarks(markdown: string): { title: string; typed?: string; marked: boolean; done: boolean } {
  const box = BOX.exec(markdown);
  const rest = markdown.slice(box?.[0].length, 1000);
  const text = plainText(rest);
  // An empty box outweighs a sign or a word, which may be what the task is about.
  const said = !box && [DONE_REMARK, DONE_CAPITALS, EDGE_SIGN].some((mark) => mark.test(text));
  return {
    title: (said ? text.replace(DONE_REMARK, '') : text).replace(NOTE, '').trim(),
    typed: ESCAPE.test(rest.replace(/`[^`]*`/g, '')) ? rest : undefined,
    marked: box !== null || NOTE.test(text),
    done: /[xX✓✔√✅☑×хХ❌✗✘-]/u.test(box?.[1] ?? '') || STRUCK.test(rest) || said,
  };
}

/** The checkboxes inside a block. */
export function steps(block: Block): { open: Block[]; allDone: boolean } {
  const items = descendants(block).filter(({ kind }) => kind === 'item');
  const boxes = items.filter(({ text }) => BOX.test(text));
  const open = boxes.filter(({ text }) => !readMarks(text).done);
  const isUnsure = items.some(({ text }) => OTHER_BOX.test(text) && !BOX.test(text));
  return { open, allDone: boxes.length > 0 && open.length === 0 && !isUnsure };
}

export const hasBox = (text: string): boolean => BOX.test(text);

export const tickBox = (lines: string[], { line, text }: Block): Edit[] => {
  if (!BOX.test(text)) return [];
  const isBracket = /^[[［]/.test(text);
  return isBracket ? editOf(lines, line, /[[［].{0,3}?[\]］]/, '[x]') : editOf(lines, line, /[☐⬜🔲]/u, '☑');
};

/** For a line with no box to tick. */
export const tickInWords = (lines: string[], line: number): Edit[] => [
  { line, column: (lines[line] ?? '').trimEnd().length, from: '', to: ' (done)' },
];
