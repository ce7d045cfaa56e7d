import { dedent, type Entry } from './entry.js';
import { FIELD, readStatus } from './fields.js';
import { readMarks, steps, tickBox, tickInWords } from './marks.js';
import { type Block, plainText } from './outline.js';
import { byRemark, byStatus, saysHold, stateOf } from './status.js';
import { DONE_SIGN, isBackground, isGroup, isLog, saysDone } from './words.js';

const NUMBERED =
  /^[^\p{L}\p{N}]{0,4}(?:(\d{1,3})[.)]\s|(\d{1,3}(?:\.\d+)+)\.?\s+(?=\p{Lu}|\p{Lo})|(?:task|feature|bug|item|issue)\s#?(\d[\d.]*)\b|([A-Z]{1,10}-?\d+)\]?[:.\s]\s*(?=\S))/iu;
const DETAIL = /^(?:acceptance criteria|description|problem|solution|steps|why|definition of done|done when)\b.{0,2}$/i;
const STAGE = /^[^\p{L}]{0,4}(?:phase|milestone|sprint|stage|release|version|week|q|v)\s?\d|^\d+\.[\dx]/iu;

/** Whether a heading names one task, rather than a group of them. */
export function isTaskHeading(heading: Block, proseCounts: boolean): boolean {
  const { title, marked } = readMarks(heading.text);
  if (marked) return true;
  const isAllProse = heading.children.every(({ kind }) => !['item', 'table', 'heading'].includes(kind));
  if (idOf(title) && isAllProse && ownStatus(heading)) return true;
  if (isGroup(title) || isBackground(title) || isOnlyDone(title)) return false;
  if (!idOf(title) && (isLog(title) || saysHold(title))) return false;
  const below = heading.children.filter(({ kind }) => kind === 'heading');
  if (below.some((child) => isTaskHeading(child, false))) return false;
  if (idOf(title)) return true;
  if (STAGE.test(title) || heading.level === 1) return false;
  const described = heading.children.some(({ kind, text }) =>
    text.split('\n').some((line, index) => {
      const own = kind !== 'item' || index === 0;
      return own && (FIELD.test(line) || (kind !== 'item' && DETAIL.test(plainText(line))));
    }),
  );
  return described || (proseCounts && isAllProse);
}

/** The `Status:` in the paragraph that comes straight after a heading. */
export function ownStatus({ children: [first] }: Block): string | undefined {
  const lines = first?.kind === 'paragraph' ? first.text.split('\n') : [];
  return first && readStatus(lines, first, 0, lines.length)?.value;
}

export function readHeading(lines: string[], heading: Block): Entry {
  const { title, typed, marked } = readMarks(heading.text);
  const { open, allDone } = steps(heading);
  const status = readStatus(lines, heading, heading.line + 1, heading.end);
  const ticks = [...tickBox(lines, heading), ...(status?.tick ?? []), ...open.flatMap((step) => tickBox(lines, step))];
  const underlined = !/^\s*#|^\*+ /.test(lines[heading.line] ?? '');
  return {
    title: title.replace(/^\d{1,3}[.)]\s+/, ''),
    typed,
    body: dedent(lines.slice(heading.line + (underlined ? 2 : 1), heading.end)).replace(/\n+---$/, ''),
    line: heading.line,
    end: heading.end,
    done: isDoneHeading(heading) || allDone || stateOf(status?.value ?? '') === 'done',
    ...byRemark(title),
    ...byStatus(status?.value),
    explicit: marked || open.length > 0,
    id: idOf(title),
    tick: ticks.length > 0 ? ticks : tickInWords(lines, heading.line),
  };
}

export function isDoneHeading(heading: Block): boolean {
  const text = plainText(heading.text);
  if (saysDone(text)) return true;
  // A tick that opens a heading is often decoration, which the open boxes under it show.
  if (DONE_SIGN.test(text.slice(0, 2))) return !isGroup(text) && steps(heading).open.length === 0;
  return readMarks(heading.text).done;
}

const isOnlyDone = (title: string): boolean => saysDone(title) && title.split(/\s+/).length <= 2 && !idOf(title);

const idOf = (title: string): string | undefined =>
  /^[^\p{L}]{0,4}[vqp]\d/iu.test(title) ? undefined : NUMBERED.exec(title)?.slice(1).find(Boolean);
