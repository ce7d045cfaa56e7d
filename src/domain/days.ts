import { Refusal } from './refusal.js';

export const DAYS = ['MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY', 'SUNDAY'] as const;
export type Day = (typeof DAYS)[number];

/** Reads days and ranges of them, such as `mon-fri` or `Sat, Sun`. A range may pass the week's end: `sun-thu`. */
export function parseDays(text: string): Day[] {
  const chosen = text.split(',').flatMap((part) => {
    const ends = part.split(/[-–]/).map(indexOf);
    const [from = -1, to = from] = ends;
    if (ends.length > 2 || ends.includes(-1)) {
      throw new Refusal(
        `--days is ${JSON.stringify(text.slice(0, 80))}, which is not a list of days.`,
        'Write days and ranges, such as mon-fri or mon,wed,sat-sun.',
      );
    }
    return Array.from({ length: ((to - from + 7) % 7) + 1 }, (_, step) => (from + step) % 7);
  });
  return DAYS.filter((_, index) => chosen.includes(index));
}

export const describeDays = (days: readonly Day[]): string =>
  days.length === DAYS.length ? 'every day' : days.map((day) => day.slice(0, 3).toLowerCase()).join(',');

function indexOf(word: string): number {
  const name = word.trim().toUpperCase();
  return name.length < 3 ? -1 : DAYS.findIndex((day) => day.startsWith(name));
}
