import type { Answer } from './answers.js';
import { madeKey, normalise } from './names.js';
import { isReached, type Lever, type ObjectiveMap } from './objective.js';
import type { TaskRecord } from './record.js';

export const TURN_AFTER = 2;
export const STOP_AFTER = 4;

export type ProposedLever = NonNullable<Answer<'propose'>['levers']>[number];

/** Makes the map say what became of tonight's levers. A lever is kept for as long as its task is done. */
export function updateLevers(map: ObjectiveMap, tasks: TaskRecord[]): void {
  let current = map.points.findLast(({ is }) => is === 'base')?.value ?? map.current;
  for (const lever of map.levers) {
    const task = tasks.find(({ number }) => number === lever.task);
    if (!task) continue;
    const dead = task.status === 'skipped' || task.status === 'blocked' || task.settled === 'closed';
    lever.state = dead ? 'dead' : task.status === 'done' ? 'kept' : 'open';
    lever.reason = dead ? (task.note ?? 'Its work was turned down.') : undefined;
    map.points = map.points.filter((point) => point.task !== task.number);
    if (lever.state === 'open' || lever.value === undefined) continue;
    map.points.push({ value: lever.value, is: lever.state, label: lever.title, task: task.number });
    if (lever.state === 'kept') current = lever.value;
  }
  map.current = current;
  if (map.state !== 'stalled') map.state = isReached(map) ? 'reached' : 'chasing';
}

/** Between rounds: how many in a row have kept nothing. */
export const roundsStalled = ({ round, forgiven, levers }: ObjectiveMap): number =>
  round - Math.max(forgiven, ...levers.filter(({ state }) => state === 'kept').map((lever) => lever.round));

/** The directions that the planner must leave, since they have stopped moving the number. */
export function spentDirections(map: ObjectiveMap): string[] {
  const stalled = roundsStalled(map);
  const recent = stalled < TURN_AFTER ? [] : map.levers.filter(({ round }) => round > map.round - stalled);
  return [...new Set(recent.filter(({ state }) => state === 'dead').map(({ direction }) => direction))];
}

/** The proposals that may run in the next round, and why the others may not. */
export function admitLevers(map: ObjectiveMap, proposals: ProposedLever[], most: number) {
  const spent = new Set(spentDirections(map).map(normalise));
  const tried = new Set(map.levers.filter(({ state }) => state !== 'open').map(({ key }) => key));
  const admitted: (Lever & { detail: string })[] = [];
  const refusals: string[] = [];
  for (const { detail = '', predicted, killTest, ...proposal } of proposals) {
    const title = proposal.title.replace(/[\s\p{Cc}]+/gu, ' ').trim();
    const [key, direction] = [madeKey('lever', title), proposal.direction?.trim() || title];
    if (!title || admitted.length === most) continue;
    if (tried.has(key)) refusals.push(`"${title}" is not run: it was tried before.`);
    else if (spent.has(normalise(direction))) refusals.push(`"${title}" is not run: its direction has stalled.`);
    else {
      const lever = { key, title, direction, killTest, predicted: Math.abs(predicted), round: map.round + 1 };
      admitted.push({ ...lever, state: 'open', detail });
      tried.add(key);
    }
  }
  return { admitted, refusals };
}
