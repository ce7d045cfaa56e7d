const MINUTE = 60_000;
const DAY = 86_400_000;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const RESET = /try again at (?:([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?, (\d{4}),? )?(\d\d?):(\d\d)\s?([AP])M/i;

/** Codex prints a reset as `11:57 PM` or `Jan 3rd, 2027 7:30 AM`, in the job's time zone and with no seconds. */
export function resetTime(message: string, printedAt: number, timeZone?: string): string | undefined {
  const [, month, day, year, hour, minute, half] = message.match(RESET) ?? [];
  const wallClock = wallClockIn(timeZone?.replace(/^:/, '') || undefined);
  if (!half || !wallClock) return undefined;
  const time = ((Number(hour) % 12) + (half.toUpperCase() === 'P' ? 12 : 0)) * 60 * MINUTE + Number(minute) * MINUTE;
  const now = wallClock(printedAt);
  let wall =
    time + (month ? Date.UTC(Number(year), MONTHS.indexOf(month.toLowerCase()), Number(day)) : now - (now % DAY));
  if (!month && wall + MINUTE <= now) wall += DAY;
  // Near a change of clocks there are two offsets. Of the readings that fit, the later is never too early.
  const guesses = [wall - DAY, wall + DAY].map((near) => wall - (wallClock(near) - near));
  const fitting = guesses.filter((guess) => wallClock(guess) === wall);
  const reset = Math.max(...(fitting.length > 0 ? fitting : guesses));
  return new Date(reset <= printedAt ? reset + MINUTE : reset).toISOString();
}

/** Maps an instant to what the zone's clocks show, written as UTC. Nothing for a zone that Intl does not know. */
function wallClockIn(timeZone: string | undefined): ((instant: number) => number) | undefined {
  try {
    const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
    return (instant) => Date.parse(`${format.format(instant).replace(' ', 'T')}Z`);
  } catch {
    return undefined;
  }
}
