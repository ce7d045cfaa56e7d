import { eastAsianWidth } from 'get-east-asian-width';
import { isAscii } from './text.js';

const widthOf = (sign: string): number => (/[\p{M}\p{Cf}]/u.test(sign) ? 0 : eastAsianWidth(sign.codePointAt(0) ?? 0));

/** How many of a terminal's columns plain text takes. */
const columnsOf = (text: string): number =>
  isAscii(text) ? text.length : [...text].reduce((sum, sign) => sum + widthOf(sign), 0);

export function truncate(text: string, most: number): string {
  if (columnsOf(text) <= most) return text;
  let kept = '';
  let used = 1;
  for (const sign of text) {
    used += widthOf(sign);
    if (used > most) break;
    kept += sign;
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
