import type { Entry, Omission } from './entry.js';
import { plainText } from './outline.js';

/** Something open in a file that is neither a task nor part of one. */
export interface Skipped {
  line: number;
  title: string;
  reason: string;
}

/** Finds the open box in a line, and gives the text that it stands for. */
export type BoxFinder = (line: string) => { mark?: string; text: string } | undefined;

const LEAD = String.raw`(?:[\s>#*+•◦▪‣●–—・%-]|\d{1,9}[.)]|<!--|<\w+>){0,80}`;
const LEADING_BOX = new RegExp(
  String.raw`^${LEAD}(?:[[［](\s{0,3}|[^\dxX✓✔√✅☑×хХ\]])[\]］](?![(:\]])|[☐⬜🔲]\ufe0f?)(?=[\s*[]|$|(?<= \])\S)`,
  'u',
);
const OTHER_BOX =
  /(?<=[\s|>])(?:\[ \]|☐)(?=[\s|])|<input (?![^>]*\bchecked\b)[^>]{0,200}type=["']?checkbox[^>]{0,200}>/;

/** Far looser than the readers are, so that a box which they cannot place is still named. */
export const findBox: BoxFinder = (whole) => {
  if (!/[[［☐⬜🔲]|<input/u.test(whole)) return undefined;
  const line = whole.slice(0, 1000);
  const leading = LEADING_BOX.exec(line.trimStart());
  if (leading) return { mark: leading[1], text: line.trimStart().slice(leading[0].length) };
  const outsideCode = line.replace(/`[^`]*`/g, (span) => '`'.repeat(span.length));
  const other = OTHER_BOX.exec(outsideCode);
  return other ? { text: line.slice(0, other.index) + line.slice(other.index + other[0].length) } : undefined;
};

/**
 * Accounts for every open box: one that no open task holds is named, with the reason. Later omissions outrank
 * earlier ones; `hidden` ones outrank even the task that they lie in.
 */
export function findSkipped(
  lines: string[],
  { entries, omitted, hidden = [] }: { entries: Entry[]; omitted: Omission[]; hidden?: Omission[] },
  boxIn: BoxFinder = findBox,
): Skipped[] {
  const owners = new Array<Entry | undefined>(lines.length);
  // A whole file is one task from its first line, though its title may come later.
  for (const entry of entries) owners.fill(entry, entry.isFile ? 0 : entry.line, entry.end);
  const reasons = new Array<string | undefined>(lines.length);
  for (const { line, end, reason, title } of omitted) if (!title) reasons.fill(reason, line, end);
  for (const { line, end, reason } of hidden) {
    reasons.fill(reason, line, end);
    owners.fill(undefined, line, end);
  }
  const isTaken = (line: number): boolean => owners[line]?.done === false && !owners[line]?.aside;

  const skipped = new Map<number, Skipped>();
  for (const { line, title, reason } of omitted) if (title && !owners[line]) skipped.set(line, { line, title, reason });
  for (const { line, title, done, aside } of entries)
    if (aside && !done) skipped.set(line, { line, title, reason: aside });
  lines.forEach((text, line) => {
    const box = isTaken(line) || skipped.has(line) ? undefined : boxIn(text);
    if (!box) return;
    const title = plainText(box.text.replace(/-->|%%|<\/?(?:[uo]l|li|p|t[dr]|label)>/g, '')).replace(
      /^[\s|*-]+|[\s|]+$/g,
      '',
    );
    const reason = reasons[line] ?? reasonOf(owners[line], line, box.mark) ?? unplaced(title, text);
    skipped.set(line, { line, title: title || '(no text)', reason });
  });
  return [...skipped.values()].sort((a, b) => a.line - b.line);
}

function reasonOf(owner: Entry | undefined, line: number, mark = ''): string | undefined {
  if (/[-❌✗✘]/u.test(mark)) return `Its mark, [${mark}], is read as cancelled`;
  if (!owner) return undefined;
  if (owner.line === line && !owner.isFile) return 'It is struck out, or marked as finished';
  return `It is part of "${owner.title.slice(0, 100)}", which is ${owner.done ? 'marked as finished' : 'left out'}`;
}

function unplaced(title: string, line: string): string {
  if (!title) return 'It has no text';
  return line.includes('|') ? 'Its table has no column of tasks' : 'Its box does not start a list item';
}
