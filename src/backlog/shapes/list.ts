import { dedent, type Entry } from './entry.js';
import { FIELD, readStatus, splitFields } from './fields.js';
import { readMarks, steps, tickBox, tickInWords } from './marks.js';
import type { Block } from './outline.js';
import { byRemark, byStatus, stateOf } from './status.js';

const ONLY_A_LINK = /^[*_]{0,2}\[[^\]]+\]\((?![^)]*\/issues\/\d)[^)]+\)[*_]{0,2}(?:$| ?[-–—:] )|^<?https?:\S+$/;

// What stands in an empty list, or explains a mark.
export const PLACEHOLDER =
  /^[\p{P}\p{Sm}\s]*$|^= |^\p{P}*(?:none|nothing|empty|n\/a|tbd|all done|no (?:open )?(?:tasks|items))(?: (?:here|yet|left|to do|right now|so far|for now|at the moment))*(?:\p{P}*$|[.!] )/iu;

export const isOnlyALink = (text: string): boolean => ONLY_A_LINK.test(text);

/** A list item with all that is nested in it, or a line of plain text. */
export function readItem(lines: string[], item: Block): Entry[] {
  const lead = item.text.split('\n');
  const length = titleLength(lead);
  const written = lead.slice(0, length).join(' ');
  const [first = '', ...fields] = splitFields(written);
  const { title, typed, marked, done } = readMarks(first);
  if (PLACEHOLDER.test(title) || (!marked && (isOnlyALink(written) || FIELD.test(written)))) return [];

  const { open, allDone } = steps(item);
  const status = readStatus(lines, item, item.line + 1, item.children[1]?.end ?? item.end);
  const box = tickBox(lines, item);
  // A title loses its links and its length, so then the body repeats the line.
  const whole = /\]\(/.test(first) || first.length > 200 ? [first.replace(/^\[.?\]\s+/, '')] : [];
  const rest = dedent(lines.slice(item.line + length, item.end));
  return [
    {
      title: fields.length > 0 ? title.replace(/[\s,;(—–-]{1,4}$/, '') : title,
      typed,
      body: [...whole, ...fields, rest].filter(Boolean).join('\n'),
      line: item.line,
      end: item.end,
      done: done || (!marked && (allDone || stateOf(status?.value ?? '') === 'done')),
      ...byRemark(title),
      ...byStatus(status?.value),
      explicit: marked || open.length > 0,
      id: /^\s*(\d+)[.)]/.exec(lines[item.line] ?? '')?.[1],
      tick: box.length > 0 ? box : tickInWords(lines, item.line + length - 1),
    },
  ];
}

/** A title runs on while its sentence does. */
function titleLength(lead: string[]): number {
  const wraps = (above: string, line: string): boolean =>
    !FIELD.test(line) &&
    (/^\[ \]\s*$/.test(above) ||
      (above.length >= 50 && !/[.!?:。][*_)]{0,2}$/.test(above.trimEnd()) && /^\s*[\p{Ll}`(]/u.test(line)));
  const end = lead.findIndex((line, index) => index > 0 && !wraps(lead[index - 1] ?? '', line));
  return end === -1 ? lead.length : end;
}
