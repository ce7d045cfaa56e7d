import { eastAsianWidth } from 'get-east-asian-width';
import { isAscii } from './text.js';

const widthOf = (character: string): number =>
  /[\p{M}\p{Cf}]/u.test(character) ? 0 : eastAsianWidth(character.codePointAt(0) ?? 0);

/** How many of a terminal's columns plain text takes. */
const columnsOf = (text: string): number =>
  isAscii(text) ? text.length : [...text].reduce((sum, character) => sum + widthOf(character), 0);

export function truncate(text: string, most: number): string {
  if (columnsOf(text) <= most) return text;
  let kept = '';
  let used = 1;
  for (const character of text) {
    used += widthOf(character);
    if (used > most) break;
    kept += character;
  }
  return `${kept}…`;
}

/** Rows of plain cells as aligned lines. A column that is empty throughout takes no room. */
export function align(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((most, row) => Math.max(most, columnsOf(row[at] ?? '')), 0),
  );
  return rows.map((row) =>
    row
      .flatMap((text, at) => (widths[at] ? [text + ' '.repeat(widths[at] - columnsOf(text))] : []))
      .join('  ')
      .trimEnd(),
  );
}
