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
    second: '2-digit',
  });
  return (iso) => {
    const part = Object.fromEntries(format.formatToParts(new Date(iso)).map(({ type, value }) => [type, value]));
    return { date: `${part.year}-${part.month}-${part.day}`, time: `${part.hour}:${part.minute}:${part.second}` };
  };
}

export const toMinute = ({ date, time }: LocalTime): string => `${date} ${time.slice(0, 5)}`;
