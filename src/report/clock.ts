import { DateTime } from 'luxon';

export interface LocalTime {
  /** `2027-01-31` */
  date: string;
  /** `23:04:59` */
  time: string;
}
export type Clock = (iso: string) => LocalTime;

/** Reads times in a zone; the machine's own by default. */
export function clockIn(timeZone?: string): Clock {
  // A timeline has many events to a minute, and a zone is slow to ask.
  const minutes = new Map<string, string>();
  return (iso) => {
    const minute = iso.slice(0, 16);
    const local = minutes.get(minute) ?? localMinute(Date.parse(iso), timeZone);
    minutes.set(minute, local);
    return { date: local.slice(0, 10), time: `${local.slice(11)}:${iso.slice(17, 19)}` };
  };
}

/** `2027-01-31 23:04` */
export const localMinute = (ms: number, zone?: string): string =>
  DateTime.fromMillis(ms, { zone, locale: 'en-US' }).toFormat('yyyy-MM-dd HH:mm');

export const toMinute = ({ date, time }: LocalTime): string => `${date} ${time.slice(0, 5)}`;
