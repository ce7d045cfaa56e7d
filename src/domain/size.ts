import { z } from 'zod';

const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];
export const MB = 2 ** 20;
export const GB = 2 ** 30;

const SIZE = /^(\d+(?:\.\d+)?) *([kmgt])i?b?$/i;
const EXPECTED = 'expected a size with its unit, such as 4GB or 500MB';

/** Comes out in bytes. A KB is 1,024 of them. */
export const size = z
  .string(EXPECTED)
  .regex(SIZE, EXPECTED)
  .transform((text) => {
    const [, amount, unit = ''] = SIZE.exec(text) ?? [];
    return Math.round(Number(amount) * 1024 ** UNITS.indexOf(`${unit.toUpperCase()}B`));
  })
  .pipe(z.number().positive(EXPECTED));

/** As a setting would have it. */
export function showSize(bytes: number): string {
  const power = Math.max(
    0,
    UNITS.findLastIndex((_, index) => bytes >= 1024 ** index),
  );
  return `${Number((bytes / 1024 ** power).toFixed(1))}${UNITS[power]}`;
}
