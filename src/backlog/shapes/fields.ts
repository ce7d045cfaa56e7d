import { type Edit, editOf } from './entry.js';
import { descendants, outline } from './outline.js';

export const FIELD =
  /^[\s>*_+-]{0,12}(done when|after|before|depends on|blocked by|status)[*_]{0,2} ?[:：](?:[*_]{1,2}(?=\s|$))?/i;
const INLINE_FIELD = /(?<=[.;(—–]|[.,;—–-] |\s{2})(?=[*_]{0,2}(?:[Dd]one when|After)[*_]{0,2}:)|(?<=\()(?=after:)/;

/** The `Done when:` and `After:` lines of a task's text, outside its code blocks. */
export function readFields(body: string): { doneWhen?: string; after: string[] } {
  if (!/done when|after|depends on|blocked by/i.test(body)) return { after: [] };
  const lines = withoutCode(body.split(/\r?\n/));
  const fields = lines.flatMap((line, index) => {
    const match = FIELD.exec(line);
    if (!match) return [];
    const value = line.slice(match[0].length).trim();
    return [{ name: match[1]?.toLowerCase(), values: continued(value, lines, index + 1) }];
  });
  const valuesOf = (...names: string[]): string[] =>
    fields.filter(({ name = '' }) => names.includes(name)).flatMap(({ values }) => values);
  // Beside a `Before:`, an `After:` describes a change.
  const compares = fields.some(({ name }) => name === 'before');
  return {
    doneWhen: valuesOf('done when').join('; ') || undefined,
    after: valuesOf('depends on', 'blocked by', ...(compares ? [] : ['after'])),
  };
}

/** Splits `Fix it. Done when: …` into the title and its fields. */
export const splitFields = (line: string): string[] =>
  line.split(INLINE_FIELD).map((part, at, parts) => (parts[at - 1]?.endsWith('(') ? part.replace(/\)$/, '') : part));

/** The first `Status:` among these lines, and the edit that sets it to done. */
export function readStatus(lines: string[], from: number, to: number): { value: string; tick: Edit[] } | undefined {
  for (let line = from; line < to; line++) {
    const match = FIELD.exec(lines[line] ?? '');
    if (match?.[1]?.toLowerCase() !== 'status') continue;
    const value = (lines[line] ?? '').slice(match[0].length).trim();
    return { value, tick: editOf(lines, line, /(?<=[:：][*_]{0,2}[ \t]{0,8})[^\s*_](?:.*\S)?/, 'Done') };
  }
  return undefined;
}

function withoutCode(lines: string[]): string[] {
  if (!lines.some((line) => /```|~~~|<!--/.test(line))) return lines;
  for (const { kind, line, end } of descendants(outline(lines))) if (kind === 'code') lines.fill('', line, end);
  return lines;
}

/** A value with the lines that it wraps onto, or the list under a field that has no value. */
function continued(value: string, lines: string[], next: number): string[] {
  const values = value ? [value] : [];
  for (const line of lines.slice(next, next + 20)) {
    if (!line.trim() && values.length === 0) continue;
    if (!line.trim() || FIELD.test(line)) break;
    const listed = /^\s*(?:[-*+]|\d+[.)]) (?:\[.\] )?(.+)/.exec(line)?.[1];
    if (!value && (listed || values.length === 0)) values.push(listed ?? line.trim());
    else if (!listed && /^\s*[\p{Ll}`]/u.test(line)) values.push(`${values.pop()} ${line.trim()}`);
    else break;
  }
  return values;
}
