import { hadNoPush } from '../domain/night-flags.js';
import { type Held, lastWords } from '../domain/open-work.js';
import type { NightRecord, TaskRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { readNote } from '../home/note.js';
import { placesOf } from '../home/running-nights.js';
import { nameOfLog } from '../record/files.js';
import { nextNumber, numbering } from './add-tasks.js';
import { type Assignment, type Night, plannedFile, plannedSchema } from './night.js';

/**
 * Makes an earlier night's task one of this night's, with its whole stack of unmerged tasks, siblings included: a
 * stack that lay in two records could not be landed or undone as one.
 */
export function takeOver(night: Night, id: string, records: NightRecord[], wanted: Held): Promise<void> {
  const { profile, store } = night;
  const { record } = store;
  return numbering(async () => {
    const [own, other] = [record.setup.base.branch, wanted.record.setup.base.branch];
    if (own !== other)
      throw new Refusal(
        `${wanted.task.slug} started from ${other}, and the latest night from ${own}.`,
        `Run a night on its branch first: nightshift start --base ${shellWord(other)}`,
      );
    const last = lastWords([...records.filter((each) => each.id !== record.id), record]);
    const family = familyOf(wanted, last).filter((held) => held.record !== record);
    const clash = family.find(({ task }) => record.tasks.some(({ slug }) => slug === task.slug));
    if (clash)
      throw new Refusal(
        `The latest night has another task named ${clash.task.slug}.`,
        'Change the title of one, and run: nightshift start',
      );
    const first = nextNumber(night);
    const numbers = new Map([
      ...record.tasks.map(({ key, number }) => [key, number] as const),
      ...family.map(({ task }, at) => [task.key, first + at] as const),
    ]);
    const renumbered = <T extends { task?: number }>(of: (record: NightRecord) => T[]): T[] =>
      family.flatMap((held) =>
        of(held.record).flatMap((entry) =>
          entry.task === held.task.number ? { ...entry, task: numbers.get(held.task.key) } : [],
        ),
      );
    const tasks = family.map((held, at): TaskRecord => {
      const parents = parentsOf(held, last);
      const dependsOn = parents.flatMap(({ task }) => (task.settled ? [] : (numbers.get(task.key) ?? [])));
      const base = dependsOn.length < parents.length ? undefined : held.task.base;
      const tonight = {
        cost: 0,
        estimated: undefined,
        tokens: 0,
        runs: undefined,
        worker: undefined,
        continuedIn: undefined,
        keptLocal: hadNoPush(held.record, held.task),
      };
      return { ...held.task, ...tonight, number: first + at, order: record.tasks.length + at, dependsOn, base };
    });
    const assignments = await Promise.all(family.map((held) => assignmentOf(profile.home, held)));
    await night.assign(Object.fromEntries(assignments.map((assignment, at) => [first + at, assignment])));
    await store.add(
      id,
      {
        type: 'takenOver',
        tasks,
        blockers: renumbered(({ blockers }) => blockers),
        decisions: renumbered(({ decisions }) => decisions),
        needsYou: renumbered(({ needsYou }) => needsYou),
      },
      ...family.flatMap(({ record: { log, setup } }, at) => [
        { type: 'earlierBase', base: setup.base } as const,
        { type: 'note', task: first + at, text: `Taken over from the night of ${nameOfLog(log)}` } as const,
      ]),
    );
  });
}

const parentsOf = ({ record, task }: Held, last: Map<string, Held>): Held[] =>
  record.tasks.flatMap(({ number, key }) => (task.dependsOn.includes(number) && last.get(key)) || []);

/** Parents first. */
function familyOf(wanted: Held, last: Map<string, Held>): Held[] {
  const open = [...last.values()].filter(({ task }) => !task.settled && !task.holdsUndone);
  const kin = new Set([wanted.task.key]);
  for (const key of kin)
    for (const held of open) {
      const parents = parentsOf(held, last).flatMap(({ task }) => (task.settled ? [] : task.key));
      if (parents.includes(key)) kin.add(held.task.key);
      if (held.task.key === key) for (const parent of parents) kin.add(parent);
    }
  const family = new Map<string, Held>();
  const add = (held: Held | undefined): void => {
    if (!held || held.task.settled || family.has(held.task.key)) return;
    for (const parent of parentsOf(held, last)) add(parent);
    family.set(held.task.key, held);
  };
  for (const key of kin) add(last.get(key));
  return [...family.values()];
}

/** Once a night's folder is pruned, the backlog gives the text again. */
async function assignmentOf(home: string, { record, task }: Held): Promise<Assignment> {
  const { number, title, doneCheck, command } = task;
  const [place] = await placesOf(home, record.id);
  const planned = place && (await readNote(plannedFile(place), plannedSchema));
  return planned?.assignments[number] ?? { title, body: '', doneCheck, command, foundations: [] };
}
