import { DateTime } from 'luxon';

const RESET = /try again at (?:([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?, (\d{4}),? )?(\d\d?:\d\d)\s?([AP]M)/i;

/** Codex prints a reset as `11:57 PM` or `Jan 3rd, 2027 7:30 AM`, in the job's time zone and with no seconds. */
export function resetTime(message: string, printedAt: number, timeZone?: string): string | undefined {
  const [, month, day, year, time, half] = message.match(RESET) ?? [];
  const options = { zone: timeZone?.replace(/^:/, '') || undefined, locale: 'en-US' };
  const now = DateTime.fromMillis(printedAt, options);
  const on = (date: string): DateTime => {
    const moment = DateTime.fromFormat(`${date} ${time} ${half}`, 'MMM d yyyy h:mm a', options);
    // Where the clocks show that time twice, the later is never too early.
    return moment.isValid ? (DateTime.max(...moment.getPossibleOffsets()) ?? moment) : moment;
  };
  const today = on(month ? `${month} ${day} ${year}` : now.toFormat('MMM d yyyy'));
  const reset = month || today.plus({ minutes: 1 }) > now ? today : on(now.plus({ days: 1 }).toFormat('MMM d yyyy'));
  return (reset > now ? reset : reset.plus({ minutes: 1 })).toUTC().toISO() ?? undefined;
}
