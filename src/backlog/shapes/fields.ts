import { type Edit, editOf } from './entry.js';
import { readLeave } from './leave.js';
import { type Block, descendants, outline, plainText } from './outline.js';

export const FIELD =
  /^[\s>*_+-]{0,12}(done when|may change|after|before|depends on|blocked by|status)[*_]{0,2} ?[:：](?:[*_]{1,2}(?=\s|$))?/i;
const INLINE_FIELD =
  /(?<=[.;(—–]|[.,;—–-] |\s{2})(?=[*_]{0,2}(?:[Dd]one when|[Mm]ay change|After)[*_]{0,2}:)|(?<=\()(?=after:)/;

// Stands for a line that is code or a quotation, which neither is a field nor continues one.
const NO_FIELD = '\0';

export interface Fields {
  doneWhen?: string;
  mayChange?: string[];
  after: string[];
  /** What looks like a field, and was not read as one. */
  remarks: string[];
}

/** The fields of a task's text, outside its code blocks, and on request its quotations. */
export function readFields(body: string, { skipQuotes = false } = {}): Fields {
  if (!/done when|may change|after|depends on|blocked by/i.test(body)) return { after: [], remarks: [] };
  const lines = withoutCode(body.split(/\r?\n/), skipQuotes);
  const fields = lines.flatMap((line, index) => {
    const match = FIELD.exec(line);
    if (!match) return [];
    const value = line.slice(match[0].length).trim();
    const name = match[1]?.toLowerCase();
    // A list of paths wraps only after a comma.
    const isWhole = name === 'may change' && /[^,]$/.test(value);
    return [{ name, values: isWhole ? [value] : continued(value, lines, index + 1) }];
  });
  const valuesOf = (...names: string[]): string[] =>
    fields.filter(({ name = '' }) => names.includes(name)).flatMap(({ values }) => values);
  // Beside a `Before:`, an `After:` describes a change.
  const compares = fields.some(({ name }) => name === 'before');
  const isPicture = (value: string): boolean => /^(?:!\[|<(?:img|video)\b)/.test(value);
  const described = valuesOf('after').filter((value) => compares || isPicture(value));
  const mayChange = readLeave(valuesOf('may change'));
  return {
    doneWhen: valuesOf('done when').join('; ') || undefined,
    mayChange,
    after: [
      ...valuesOf('depends on', 'blocked by'),
      ...(compares ? [] : valuesOf('after').filter((value) => !isPicture(value))),
    ],
    remarks: [
      ...described
        .slice(0, 1)
        .map(
          (value) =>
            `"After: ${plainText(value).slice(0, 100)}" is read as a comparison. For an order, write Depends on:`,
        ),
      ...(!mayChange && LEAVE_LABEL.test(body) ? [NO_LEAVE] : []),
    ],
  };
}

export const LEAVE_LABEL = /may change[*_]{0,2} ?[:：]/i;
export const NO_LEAVE =
  'Its May change: gives no leave. Put it on a line of its own, with only paths or the word dependencies, between commas';

/** Splits `Fix it. Done when: …` into the title and its fields. */
export function splitFields(line: string): string[] {
  const outsideCode = line.replace(/`[^`]*`/g, (span) => '`'.repeat(span.length));
  let start = 0;
  return outsideCode
    .split(INLINE_FIELD)
    .map(({ length }) => {
      start += length;
      return line.slice(start - length, start);
    })
    .map((part, at, parts) => (parts[at - 1]?.endsWith('(') ? part.replace(/\)$/, '') : part));
}

/** The first `Status:` among these lines of a block, outside its code, and the edit that sets it to done. */
export function readStatus(
  lines: string[],
  block: Block,
  from: number,
  to: number,
): { value: string; tick: Edit[] } | undefined {
  let code: Block[] | undefined;
  for (let line = from; line < to; line++) {
    const match = FIELD.exec(lines[line] ?? '');
    if (match?.[1]?.toLowerCase() !== 'status') continue;
    code ??= descendants(block).filter(({ kind }) => kind === 'code');
    if (
      code.some((each) => each.line <= line && line < each.end && /^\s*(?:```|~~~|<!--)/.test(lines[each.line] ?? ''))
    )
      continue;
    const value = (lines[line] ?? '').slice(match[0].length).trim();
    return { value, tick: editOf(lines, line, /(?<=[:：][*_]{0,2}[ \t]{0,8})[^\s*_](?:.*\S)?/, 'Done') };
  }
  return undefined;
}

function withoutCode(lines: string[], skipQuotes: boolean): string[] {
  if (!lines.some((line) => /```|~~~|<!--|<pre|^ {4}|^\t|^\s*>/.test(line))) return lines;
  for (const { kind, line, end } of descendants(outline(lines))) {
    if (kind === 'code' || (skipQuotes && kind === 'quote')) {
      // A block of one line, such as a command under `Done when:`, reads as that line in backticks.
      const isOneLine = end - line === 3 && /^\s*```(?:sh|bash|shell)?\s*$/.test(lines[line] ?? '');
      const inner = lines[line + 1]?.trim() ?? '';
      lines.fill(lines[line]?.includes('<!--') ? '' : NO_FIELD, line, end);
      if (isOneLine && !inner.includes('`')) lines[line] = `${NO_FIELD}\`${inner}\``;
    }
  }
  return lines;
}

/** A value with the lines that it wraps onto, or the list under a field that has no value. */
function continued(value: string, lines: string[], next: number): string[] {
  const values = value ? [value] : [];
  for (const line of lines.slice(next, next + 20)) {
    if (!line.trim() && values.length === 0) continue;
    if (line.startsWith(NO_FIELD)) return values.length === 0 && line !== NO_FIELD ? [line.slice(1)] : values;
    if (!line.trim() || FIELD.test(line)) break;
    const listed = /^\s*(?:[-*+]|\d+[.)]) (?:\[.\] )?(.+)/.exec(line)?.[1];
    if (!value && (listed || values.length === 0)) values.push(listed ?? line.trim());
    else if (!listed && /^\s*[\p{Ll}`]/u.test(line)) values.push(`${values.pop()} ${line.trim()}`);
    else break;
  }
  return values;
}
