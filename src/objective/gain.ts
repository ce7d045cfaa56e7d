import { gainOf } from '../domain/objective.js';
import { Refusal } from '../domain/refusal.js';
import type { TaskStep } from '../domain/task.js';
import { Ended } from '../gate/ended.js';
import type { Night } from '../night/night.js';
import { readingAt } from './measure.js';

/** Measures a lever against what it stands on, and writes both numbers into the map. Says why, if it gains nothing. */
export async function measureGain(
  night: Night,
  { id, number }: TaskStep,
  { base, head, parents }: { base: string; head: string; parents: string[] },
): Promise<string | undefined> {
  const { store } = night;
  let from: number | string;
  let value: number | string;
  try {
    from = await readingAt(night, id, base);
    // That says nothing of the lever, which must not be dead for it.
    if (typeof from === 'string') throw new Refusal(`There is no number from before this lever. ${from}`);
    value = await readingAt(night, id, head);
  } catch (error) {
    if (!(error instanceof Ended)) throw error;
    return 'The measure was stopped.';
  }
  const map = store.record.objective;
  if (!map) throw new Error('The night has no objective.');
  if (typeof value === 'string') return value;

  const levers = map.levers.map((lever) => (lever.task === number ? { ...lever, from, value } : lever));
  const below = store.record.tasks.filter((task) => task.status === 'done' && parents.includes(task.head ?? ''));
  await store.add(
    id,
    { type: 'night', set: { objective: { ...map, levers } } },
    { type: 'task', task: number, set: { dependsOn: below.map((task) => task.number) } },
    { type: 'note', task: number, text: `Measured: ${from} → ${value}` },
  );
  if (gainOf(map.target, from, value) > map.noise) return undefined;
  return `The number went from ${from} to ${value}, which is no gain${map.noise > 0 ? ` beyond the noise of ${map.noise}` : ''}.`;
}
