import { setTimeout } from 'node:timers/promises';
import { bounded } from '../home/current-step.js';

/** `exclusive` runs take turns with each other; an `alone` run takes turns with all. */
export type Company = 'any' | 'exclusive' | 'alone';

interface Turn {
  company: Company;
  start: () => void;
}

const WATCH_MS = 250;

const queues = new Map<string, { waiting: Turn[]; running: Set<Turn> }>();

/** Runs `action` when its turn comes among those of the same `group`, in order of arrival. `watch` throws to give up waiting. */
export async function takeTurn<T>(
  group: string,
  company: Company,
  action: () => Promise<T>,
  watch: () => void,
): Promise<T> {
  const queue = queues.get(group) ?? { waiting: [], running: new Set() };
  queues.set(group, queue);
  const advance = () => {
    for (const next of [...queue.waiting]) {
      const present = [...queue.running].map((each) => each.company);
      if (present.includes('alone') || (next.company === 'alone' && present.length > 0)) return;
      if (next.company === 'exclusive' && present.includes('exclusive')) continue;
      queue.waiting.splice(queue.waiting.indexOf(next), 1);
      queue.running.add(next);
      next.start();
    }
  };
  const turn: Turn = { company, start: () => {} };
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
