import type { CalendarSpec } from '@temporalio/client';
import { DateTime, Info } from 'luxon';
import { DAYS, type Day } from './days.js';

// Temporal matches the clock's face: it skips a time that the clocks jump over, and may fire twice at one that they repeat.

interface LocalTime {
  at: string;
  days: Day[];
  timeZone: string;
}

/** Each worker's start moves this on. */
const YEARS_AHEAD = 5;

/** The schedule's days at its time, and the first minute after the jump for each day that lacks that time. */
export function calendarsOf({ at, days, timeZone }: LocalTime, now = Date.now()): CalendarSpec[] {
  const [hour, minute] = at.split(':').map(Number);
  const zone = Info.normalizeZone(timeZone);
  const calendars: CalendarSpec[] = [{ hour, minute, dayOfWeek: days }];
  const first = DateTime.fromMillis(now, { zone: 'utc' }).minus({ days: 2 }).startOf('day');
  for (let count = 0; count < YEARS_AHEAD * 366; count++) {
    const { year, month, day, weekday } = first.plus({ days: count });
    const due = DateTime.fromObject({ year, month, day, hour, minute }, { zone });
    if (due.toFormat('HH:mm') === at || !days.some((name) => name === DAYS[weekday - 1])) continue;
    const jump = jumpBefore(due);
    const monthName = jump.setLocale('en').toFormat('MMMM').toUpperCase() as CalendarSpec['month'];
    calendars.push({ year: jump.year, month: monthName, dayOfMonth: jump.day, hour: jump.hour, minute: jump.minute });
  }
  return calendars;
}

/** The first minute after the clocks last changed. */
function jumpBefore(time: DateTime): DateTime {
  let jump = time;
  while (jump.minus({ minutes: 1 }).offset === time.offset) jump = jump.minus({ minutes: 1 });
  return jump;
}

/** A server's clock may be this far ahead of ours. */
const SKEW_MS = 300_000;

/** Whether `calendarsOf` names this moment, and it has come. */
export function wasDueAt({ at, days, timeZone }: LocalTime, time: number, now = Date.now()): boolean {
  const [hour, minute] = at.split(':').map(Number);
  const moment = DateTime.fromMillis(time, { zone: timeZone });
  if (!(time <= now + SKEW_MS) || !days.some((name) => name === DAYS[moment.weekday - 1])) return false;
  const due = moment.set({ hour, minute }).startOf('minute');
  return time === (due.toFormat('HH:mm') === at ? due : jumpBefore(due)).toMillis();
}

/** When the clocks first showed this time, which is earlier if they have gone back over it. */
export function firstShowing(time: number, timeZone: string): number {
  const moments = DateTime.fromMillis(time, { zone: timeZone }).getPossibleOffsets();
  return Math.min(...moments.map((moment) => moment.toMillis()));
}

/** When the clocks next show `until`, for a night that was due at `at`. */
export function endOfNight({ at, timeZone }: LocalTime, dueAt: number, until: string): number {
  const [hour, minute] = until.split(':').map(Number);
  const day = DateTime.fromMillis(dueAt, { zone: timeZone }).plus({ days: until.padStart(5, '0') > at ? 0 : 1 });
  return day.set({ hour, minute }).startOf('minute').toMillis();
}
