import { acceptanceOf } from '../domain/accept.js';
import type { NightRecord, TaskRecord } from '../domain/record.js';
import { present } from './markdown.js';
import { oneLine } from './text.js';
import { isUnfinished, plural } from './words.js';

export type Need = NightRecord['needsYou'][number];

/** `3 things need you` */
export const needsCount = ({ needsYou: { length } }: NightRecord): string =>
  length === 0 ? 'Nothing needs you' : `${plural(length, 'thing')} ${length === 1 ? 'needs' : 'need'} you`;

/** Finds the commands that act on an entry of Needs you, the likeliest first. The user fills in a `"…"`. */
export function commandsOf(record: NightRecord): (need: Need) => string[] {
  const tasks = new Map(record.tasks.map((task) => [task.number, task]));
  const decisions = new Map(record.decisions.map((decision) => [decision.id, decision]));
  const blockers = new Map(record.blockers.filter(({ lifted }) => !lifted).map(({ task, id }) => [task, id]));
  const accept = (id: string): string[] => (acceptanceOf(record, id) ? [`nightshift accept ${id}`] : []);
  const commandsFor = (task: TaskRecord, isBlocker: boolean): string[] => {
    const { number, status, blockedBy, dependsOn, settled } = task;
    if (settled) return [];
    if (status === 'todo' || status === 'running') return [`nightshift logs ${number}`];
    // A task that only waits for its parent follows when that one is taken up.
    const parent = dependsOn.map((other) => tasks.get(other)).find((other) => other && isUnfinished(other));
    if (blockedBy === 'parent' && parent) return commandsFor(parent, true);
    const blocker = isBlocker && status === 'blocked' && blockers.get(number);
    return blocker ? [...accept(blocker), `nightshift answer ${blocker} "…"`] : [`nightshift retry ${number}`];
  };
  return ({ id, task: number }) => {
    const [task, decision] = [number === undefined ? undefined : tasks.get(number), decisions.get(id)];
    if (decision) return [...accept(id), ...present([!task?.settled && overruleCommand(decision)])];
    if (id.startsWith('N') && accept(id).length > 0) return accept(id);
    return task ? commandsFor(task, id.startsWith('B')) : [];
  };
}

/** Only a task's work can be done again. Of two options, the other one is filled in. */
export function overruleCommand({ id, task, options, chose }: NightRecord['decisions'][number]): string | undefined {
  if (task === undefined) return undefined;
  const others = options.map(({ name }) => oneLine(name)).filter((name) => name !== oneLine(chose));
  const other = options.length === 2 && others.length === 1 ? (others[0] ?? '') : '';
  // An agent wrote the name, and this is pasted into a shell.
  return `nightshift overrule ${id} "${/^[\p{L}\p{N}][\p{L}\p{N} .,:;'()/+=_-]{0,79}$/u.test(other) ? other : '…'}"`;
}
