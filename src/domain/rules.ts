import prettyMs from 'pretty-ms';
import type { Choices, Settings } from './settings.js';
import type { Limit, Rules } from './task.js';

const MAX_RESERVE_MS = 300_000;

type Clock = Pick<Rules, 'endsAt' | 'endsBy' | 'windows'>;

export function rulesFor({ limits, agents, parallel, adversarial }: Settings, { force }: Choices, clock: Clock): Rules {
  return {
    ...clock,
    parallel,
    adversarial,
    units: limits.units,
    blockedInARow: limits.blockedInARow,
    retryMs: limits.retry,
    waitingMs: limits.waiting,
    staleMs: limits.stale,
    absenceMs: limits.absence,
    standIn: agents.standIn !== undefined,
    fallback: agents.fallback !== undefined,
    force,
  };
}

/** The times of a night that starts now, with times of day read in this process's time zone. */
export function clockFor({ limits }: Settings, { until }: Choices, now: number): Clock {
  const end = until ? nextTime(until, now) : now + limits.night;
  // The last minutes are for saving work and writing the report.
  const endsAt = end - Math.min(MAX_RESERVE_MS, Math.round((end - now) / 20));
  return {
    endsAt,
    endsBy: until ? `--until ${until}: the night's end` : `limits.night: the end of its ${prettyMs(limits.night)}`,
    windows: limits.hours ? windowsOf(limits.hours, now, endsAt) : [[0, endsAt]],
  };
}

function windowsOf({ from, to }: { from: string; to: string }, now: number, endsAt: number): Rules['windows'] {
  const windows: Rules['windows'] = [];
  // Yesterday's may still be open.
  for (let start = nextTime(from, now - 25 * 3_600_000); start < endsAt; start = nextTime(from, start)) {
    const end = nextTime(to, start);
    if (end > now) windows.push([start, end]);
  }
  return windows;
}

function nextTime(timeOfDay: string, after: number): number {
  const [hours = 0, minutes = 0] = timeOfDay.split(':').map(Number);
  const day = new Date(after);
  const on = (days: number): number =>
    new Date(day.getFullYear(), day.getMonth(), day.getDate() + days, hours, minutes).getTime();
  return on(0) > after ? on(0) : on(1);
}

/** The limits that the time has reached. `durations` are those of tonight's finished tasks. */
export function limitsOfTime({ endsAt, endsBy, waitingMs, windows }: Rules, durations: number[], now: number): Limit[] {
  const median = durations.toSorted((a, b) => a - b)[Math.floor(durations.length / 2)] ?? 0;
  return [
    now >= endsAt + waitingMs && { text: 'limits.waiting: the reviewer did not come back', hard: true },
    now >= endsAt && { text: endsBy, hard: false },
    windows.every(([, to]) => to <= now) && { text: 'limits.hours: the off-peak hours are over', hard: false },
    endsAt - now < median && { text: `${endsBy}, with less time left than a task takes`, hard: false },
  ].filter((limit) => limit !== false);
}
