import type { NightRecord } from '../../domain/record.js';
import type { Clock } from '../clock.js';

export interface Scale {
  /** Percent from the left. */
  at(time: string): number;
  ticks: { left: number; label: string }[];
  /** Some idle time is not to scale. */
  cut: boolean;
}

export const WAITS = /^(wait|pause)/i;

const MAX_IDLE_MS = 30 * 60_000;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200, 86_400];
const MAX_TICKS = 7;

/** The chart's time axis. A follow-up at noon, or a review days later, must not squeeze the night into a sliver. */
export function scaleOf({ started, updated, finished, spans = [] }: NightRecord, clock: Clock): Scale {
  const [start, end] = [Date.parse(started), Date.parse(finished ?? updated)];
  const work = spans
    .filter(({ step }) => !WAITS.test(step))
    .map(({ from, to }) => [Date.parse(from), to ? Date.parse(to) : end] as const)
    .sort(([a], [b]) => a - b);
  const gaps: { from: number; to: number }[] = [];
  let reached = start;
  for (const [from, to] of [...work, [end, end] as const]) {
    if (from - reached > 2 * MAX_IDLE_MS) gaps.push({ from: reached, to: from });
    reached = Math.max(reached, to);
  }
  const drawn = (time: number): number =>
    gaps.reduce(
      (ms, { from, to }) => ms - Math.max(0, Math.min(time, to) - from) * (1 - MAX_IDLE_MS / (to - from)),
      time - start,
    );
  const length = Math.max(1, drawn(reached));
  const percent = (time: number): number => Math.round(Math.min(1, Math.max(0, drawn(time) / length)) * 10_000) / 100;

  const step = 1000 * (TICK_SECONDS.find((seconds) => length / (seconds * 1000) <= MAX_TICKS) ?? length / 1000);
  const ticks: Scale['ticks'] = [];
  for (let time = Math.ceil(start / step) * step; time <= reached; time += step) {
    const left = percent(time);
    if (gaps.some(({ from, to }) => time > from && time < to) || left - (ticks.at(-1)?.left ?? -100) < 12) continue;
    ticks.push({ left, label: clock(new Date(time).toISOString()).time.slice(0, step < 60_000 ? 8 : 5) });
  }
  return { at: (time) => percent(Date.parse(time)), ticks, cut: gaps.length > 0 };
}
