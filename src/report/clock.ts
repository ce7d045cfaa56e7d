export interface LocalTime {
  /** `2027-01-31` */
  date: string;
  /** `23:04:59` */
  time: string;
}
export type Clock = (iso: string) => LocalTime;

/** Reads times in a zone; the machine's own by default. */
export function clockIn(timeZone?: string): Clock {
  const offsetAt = timeZone ? offsetsIn(timeZone) : (ms: number) => -new Date(ms).getTimezoneOffset();
  // A timeline has many events to a minute.
  const minutes = new Map<string, string>();
  return (iso) => {
    const minute = iso.slice(0, 16);
    let local = minutes.get(minute);
    if (!local) {
      const ms = Date.parse(iso);
      local = new Date(ms + offsetAt(ms) * 60_000).toISOString();
      minutes.set(minute, local);
    }
    return { date: local.slice(0, 10), time: local.slice(11, 17) + iso.slice(17, 19) };
  };
}

export const toMinute = ({ date, time }: LocalTime): string => `${date} ${time.slice(0, 5)}`;

const QUARTER_MS = 15 * 60_000;
const offsets = new Map<string, number>();

/** Minutes ahead of UTC. Intl is slow, and a zone's offset changes only on a quarter of an hour. */
const offsetsIn =
  (timeZone: string) =>
  (ms: number): number => {
    const key = `${timeZone} ${Math.floor(ms / QUARTER_MS)}`;
    const offset = offsets.get(key) ?? readOffset(timeZone, ms);
    offsets.set(key, offset);
    return offset;
  };

function readOffset(timeZone: string, ms: number): number {
  const named = new Date(ms).toLocaleString('en-US', { timeZone, timeZoneName: 'longOffset' });
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(named) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}
