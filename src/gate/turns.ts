import { availableParallelism } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { bounded } from '../home/current-step.js';

/** `exclusive` runs take turns with each other; an `alone` run takes turns with all. */
export type Company = 'any' | 'exclusive' | 'alone';

interface Turn {
  company: Company;
  cores: number;
  start: () => void;
}

const WATCH_MS = 250;
const CORES = availableParallelism();
/** More than this ends nothing sooner, and makes tests miss their own deadlines. Less would leave cores idle. */
const MAX_LOAD = 2 * CORES;

const queues = new Map<string, { waiting: Turn[]; running: Set<Turn> }>();

/**
 * Runs `action` when its turn comes among those of the same `group`, in order of arrival. `watch` throws to give up
 * waiting. `cores` is how many it keeps busy.
 */
export async function takeTurn<T>(
  group: string,
  company: Company,
  action: () => Promise<T>,
  watch: () => void,
  cores = 0,
): Promise<T> {
  const queue = queues.get(group) ?? { waiting: [], running: new Set() };
  queues.set(group, queue);
  const advance = () => {
    let isFull = false;
    for (const next of [...queue.waiting]) {
      const present = [...queue.running].map((each) => each.company);
      if (present.includes('alone') || (next.company === 'alone' && present.length > 0)) return;
      if (next.company === 'exclusive' && present.includes('exclusive')) continue;
      // Once one has to wait for cores, only those that need none go past it.
      isFull ||= [...queue.running].reduce((load, each) => load + each.cores, next.cores) > MAX_LOAD;
      if (isFull && next.cores > 0) continue;
      queue.waiting.splice(queue.waiting.indexOf(next), 1);
      queue.running.add(next);
      next.start();
    }
  };
  const turn: Turn = { company, cores: Math.min(cores, CORES), start: () => {} };
  const started = new Promise<void>((start) => queue.waiting.push(Object.assign(turn, { start })));
  advance();
  try {
    while (!queue.running.has(turn)) {
      await bounded(Promise.race([started, setTimeout(WATCH_MS)]), WATCH_MS);
      watch();
    }
    return await action();
  } finally {
    queue.waiting = queue.waiting.filter((each) => each !== turn);
    queue.running.delete(turn);
    advance();
  }
}
