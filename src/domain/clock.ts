import type { Limit, Rules } from './task.js';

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
