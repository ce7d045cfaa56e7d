import { paragraphs } from '../markdown.js';
import type { IsShown } from './boxes.js';
import { readSections, type Section } from './read.js';

/** What a PR has to say that a template may have a place for. */
export type Answers = Record<'summary' | 'testing' | 'issues', string>;
type Slot = keyof Answers;

/** The first heading that matches takes the answer, and no heading takes two. */
const HEADINGS: [Slot, RegExp][] = [
  ['testing', /\b(tests?|tested|testing|verif\w+|validat\w+|qa)\b/i],
  ['summary', /\b(summary|description|overview)\b/i],
  ['summary', /^\W*(what(?! (type|kind))|describe|(proposed )?changes\W*$)/i],
  ['issues', /\b(issues?|tickets?)\b/i],
  ['summary', /\b(why|motivation|purpose|context)\b/i],
];
const NOT_A_PLACE = /check ?list|\b(type|kind)s? of\b|release note|breaking/i;

const BOX = /^(\s*(?:[-*+]|\d+[.)]) +)\[[ xX]?\]( +.*)$/;
/** `Fixes #`, `Closes # (issue)`, `Fixes: list them here` */
const ISSUE_BLANK = /^(?:[-*] +)?\**(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)\** *(?::|#|&lt;)/i;
const INSTRUCTION =
  /^[_*(]*(please|briefly|describe|explain|summari[sz]e|provide|include|write|list|link|add)\b[^\n]*$/i;

/** The template with the answers under its own headings, and the answers that it has no place for. */
export function fillTemplate(
  template: string,
  answers: Answers,
  isShown: IsShown,
): { filled: string; unplaced: Answers } {
  const sections = readSections(template);
  const unplaced = { ...answers };
  const take = (slot: Slot): string => {
    const answer = unplaced[slot];
    unplaced[slot] = '';
    return answer;
  };
  for (const { heading, blocks } of sections)
    for (const block of blocks.filter(({ isCode }) => !isCode))
      block.text = block.text
        .split('\n')
        .flatMap((line, at, lines) => {
          if (!ISSUE_BLANK.test(line)) return tick(line, lines[at + 1], (label) => isShown(label, heading));
          return unplaced.issues ? `\n${take('issues')}\n` : [];
        })
        .join('\n')
        .replace(/^\n+|\n+$/g, '');

  const free = new Set(sections.filter(({ heading }) => !NOT_A_PLACE.test(heading)));
  for (const [slot, pattern] of HEADINGS) {
    const section = unplaced[slot] && [...free].find(({ heading }) => pattern.test(heading));
    if (!section) continue;
    free.delete(section);
    answer(section, take(slot));
  }
  const filled = paragraphs(sections.flatMap(({ heading, blocks }) => [heading, ...blocks.map(({ text }) => text)]));
  return { filled, unplaced };
}

/** The answer takes the place of a line that only asks for it. */
function answer({ blocks }: Section, text: string): void {
  const asks = blocks[0] !== undefined && INSTRUCTION.test(blocks[0].text);
  blocks.splice(0, asks ? 1 : 0, { text, isCode: false });
}

/** A box that the template has ticked is judged like any other. One whose words run on to the next line stays empty. */
function tick(line: string, next: string | undefined, isShown: (label: string) => boolean): string {
  const [, marker, label = ''] = BOX.exec(line) ?? [];
  if (marker === undefined) return line;
  const isWhole = !next?.trim() || (BOX.exec(next)?.[1]?.length ?? Infinity) <= marker.length;
  return `${marker}[${isWhole && isShown(label.trim()) ? 'x' : ' '}]${label}`;
}
