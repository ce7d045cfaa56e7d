import type { NightRecord } from '../domain/record.js';
import { oneLine } from './text.js';
import { plural } from './words.js';

export type Need = NightRecord['needsYou'][number];

/** `3 things need you` */
export const needsCount = ({ needsYou: { length } }: NightRecord): string =>
  length === 0 ? 'Nothing needs you' : `${plural(length, 'thing')} ${length === 1 ? 'needs' : 'need'} you`;

/** Finds the command that acts on an entry of Needs you. The user fills in a `"…"`. */
export function commandsOf(record: NightRecord): (need: Need) => string | undefined {
  const tasks = new Map(record.tasks.map((task) => [task.number, task]));
  const decisions = new Map(record.decisions.map((decision) => [decision.id, decision]));
  const blockers = new Set(record.blockers.map(({ id }) => id));
  return ({ id, task: number }) => {
    const task = number === undefined ? undefined : tasks.get(number);
    const decision = decisions.get(id);
    if (decision) return overruleCommand(decision);
    if (!task) return undefined;
    if (blockers.has(id)) return `nightshift answer ${id} "…"`;
    if (task.status === 'blocked' || task.status === 'stopped') return `nightshift retry ${task.number}`;
    return task.branch && `nightshift open ${task.number}`;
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
