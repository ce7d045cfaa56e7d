export interface LocalTime {
  /** `2027-01-31` */
  date: string;
  /** `23:04:59` */
  time: string;
}
export type Clock = (iso: string) => LocalTime;

/** Reads times in a zone; the machine's own by default. */
export function clockIn(timeZone?: string): Clock {
  const format = new Intl.DateTimeFormat('en-US', {
    timeZone,
    hourCycle: 'h23',
    year: 'numeric',
    month: '2-digit',
    day: '2-digit',
    hour: '2-digit',
    minute: '2-digit',
  });
  // Formatting is slow, and a timeline has many events to a minute.
  const minutes = new Map<string, Record<string, string>>();
  return (iso) => {
    const key = iso.slice(0, 16);
    const part =
      minutes.get(key) ??
      Object.fromEntries(format.formatToParts(new Date(iso)).map(({ type, value }) => [type, value]));
    minutes.set(key, part);
    return { date: `${part.year}-${part.month}-${part.day}`, time: `${part.hour}:${part.minute}:${iso.slice(17, 19)}` };
  };
}

export const toMinute = ({ date, time }: LocalTime): string => `${date} ${time.slice(0, 5)}`;
