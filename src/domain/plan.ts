import type { Answer, Decision } from './answers.js';
import type { Briefing } from './briefing.js';
import { dependentsOf, parentsFirst, reaches } from './dependencies.js';
import { byNumber, type Item, leave } from './item.js';
import { leaveOf } from './leave.js';
import { Draft, overlap, type PlannedTask, type Proposal } from './plan-draft.js';
import { defaultDecision, MAX_QUESTIONS } from './questions.js';
import type { NightRecord, Question } from './record.js';

export type { PlannedTask };

export interface Plan {
  /** Parents before their children, and otherwise likeliest to finish first. Those that cannot run come last. */
  tasks: PlannedTask[];
  left: NightRecord['left'];
  /** The first is the order and its reasons. */
  decisions: (Decision & { task?: number })[];
  questions: Question[];
  suggestions: string[];
  /** What was not taken as the planner proposed it. */
  notes: string[];
}

const SHOWN = { least: 100, most: 500, body: 250_000, bodies: 400_000, shortBody: 500 };

/** Checks the planner's answer against the items, and makes the night's tasks of both. */
export function applyPlan(
  items: Item[],
  answer: Answer<'plan'> | undefined,
  options: { maxTasks: number; nextNumber: number },
): Plan {
  const draft = new Draft();
  const proposals = knownProposals(items, answer, draft.notes);
  const judged = new Set(answer ? shown(items, options.maxTasks) : []);
  for (const item of items) {
    if (item.explicit || judged.has(item) || proposals.has(item.number)) draft.add(item, proposals.get(item.number));
    else draft.left.push(leave(item, answer ? ANOTHER_NIGHT : 'Not marked as a task, and the planner gave no answer'));
  }
  const asked = (answer?.questions ?? []).filter((question) => draft.ask(question));
  for (const { number, dependsOn = [] } of proposals.values())
    for (const parent of dependsOn) draft.depend(number, parent);
  for (const { number, mergeInto } of proposals.values()) if (mergeInto !== undefined) draft.merge(number, mergeInto);
  let { nextNumber } = options;
  for (const item of items) {
    const parts = proposals.get(item.number)?.split;
    if (parts?.length) nextNumber += draft.split(item, parts, nextNumber);
  }

  const numbers = [...proposals.keys(), ...items.map(({ number }) => number)];
  const ranked = new Set([
    ...numbers.flatMap((number) => draft.successors.get(number) ?? number),
    ...draft.tasks.keys(),
  ]);
  const all = [...ranked].flatMap((number) => draft.tasks.get(number) ?? []);
  // A task that only waits for leave keeps its parents and its dependents, for when it gets that.
  const isOff = ({ drop, park, needsLeave }: PlannedTask): boolean => Boolean(drop || (park && !needsLeave));
  const ordered = inOrder(
    all.filter((task) => !isOff(task)),
    draft.left,
  );
  const withDependents = (some: PlannedTask[]): Set<number> => {
    const numbers = some.map(({ number }) => number);
    return new Set([...numbers, ...dependentsOf(ordered, numbers).keys()]);
  };
  const waiting = withDependents(ordered.filter(({ park }) => park));
  const runnable = ordered.filter(({ number }) => !waiting.has(number));
  const running = runnable.slice(0, options.maxTasks);
  const isPast = withDependents(runnable.slice(options.maxTasks));
  for (const task of ordered) if (isPast.has(task.number)) draft.left.push(leave(task, ANOTHER_NIGHT));
  stack(running, draft);

  const tasks = [
    ...ordered.filter(({ number }) => !isPast.has(number)),
    ...all.filter(isOff).map((task) => ({ ...task, dependsOn: [] })),
  ];
  const tonight = new Set(tasks.map(({ number }) => number));
  const questions = asked.flatMap(({ task, why, ...question }) => {
    const numbers = draft.heirsOf(task).filter((heir) => running.some(({ number }) => number === heir));
    return numbers.length > 0 ? { ...question, why, tasks: numbers } : [];
  });
  return {
    tasks,
    questions: questions.slice(0, MAX_QUESTIONS).map(({ why: _, ...question }) => question),
    left: draft.left.sort(byNumber),
    decisions: [
      ...(answer && running.length > 1 ? [orderDecision(running)] : []),
      ...draft.decisions.filter(({ task = 0 }) => tonight.has(task)),
      ...questions.map((question) => ({ ...defaultDecision(question, question.why), task: question.tasks[0] })),
      ...(answer?.decisions ?? []),
    ],
    suggestions: answer?.suggestions ?? [],
    notes: draft.notes,
  };
}

/** What the planner is shown: the head of the backlog, within a bounded size. */
export function forPlanner(
  items: Item[],
  maxTasks: number,
  resumed: Record<number, { instruction?: string }> = {},
): Briefing<'plan'>['tasks'] {
  let room = SHOWN.bodies;
  return shown(items, maxTasks).map((item) => {
    const { number, title, body, source, explicit, doneWhen, dependsOn } = item;
    const mayChange = leaveOf(item).length > 0 ? leaveOf(item) : undefined;
    const length = Math.min(body.length, SHOWN.body, Math.max(room, SHOWN.shortBody));
    room -= length;
    const text = length < body.length ? `${body.slice(0, length)}\n… (the rest is at ${source})` : body;
    const answers = resumed[number]?.instruction;
    return { number, title, body: text, source, explicit, doneWhen, mayChange, dependsOn, answers };
  });
}

const ANOTHER_NIGHT = 'Left for another night: past limits.tasks';

const shown = (items: Item[], maxTasks: number): Item[] =>
  items.slice(0, Math.min(SHOWN.most, Math.max(SHOWN.least, maxTasks * 3)));

function knownProposals(items: Item[], answer: Answer<'plan'> | undefined, notes: string[]): Map<number, Proposal> {
  const known = new Set(items.map(({ number }) => number));
  const proposals = new Map<number, Proposal>();
  for (const proposal of answer?.tasks ?? []) {
    if (!known.has(proposal.number))
      notes.push(`The planner named task ${proposal.number}, which is not in tonight's backlog.`);
    else if (!proposals.has(proposal.number)) proposals.set(proposal.number, proposal);
  }
  return proposals;
}

/** The tasks that can run, parents first. The others join `left`. */
function inOrder(tasks: PlannedTask[], left: NightRecord['left']): PlannedTask[] {
  const present = new Set(tasks.map(({ number }) => number));
  const orphans = dependentsOf(
    tasks,
    tasks.flatMap(({ dependsOn }) => dependsOn.filter((parent) => !present.has(parent))),
  );
  const ordered = parentsFirst(tasks);
  const placed = new Set(ordered);
  for (const task of tasks.filter((each) => !placed.has(each))) {
    const parent = orphans.get(task.number);
    left.push(
      leave(
        task,
        parent
          ? `Comes after task ${parent}, which does not run tonight`
          : 'Its After: lines lead into a cycle. Take one out',
      ),
    );
  }
  return ordered;
}

/** Puts each task on top of the earlier ones that touch its files. */
function stack(tasks: PlannedTask[], draft: Draft): void {
  const filesOf = ({ number }: PlannedTask): string[] => draft.files.get(number) ?? [];
  const touching = tasks.filter((task) => filesOf(task).length > 0);
  touching.forEach((task, index) => {
    for (const earlier of touching.slice(0, index).reverse()) {
      if (!overlap(filesOf(task), filesOf(earlier)) || reaches(draft.tasks, task.number, earlier.number)) continue;
      task.dependsOn = [...task.dependsOn, earlier.number];
      draft.notes.push(`Task ${task.number} is stacked on ${earlier.number}: they touch the same files.`);
    }
  });
}

function orderDecision(tasks: PlannedTask[]): Decision {
  const few = tasks.slice(0, 50);
  const order = few.map(({ number }) => number).join(', ') + (tasks.length > few.length ? ', …' : '');
  const links = few.flatMap(({ number, dependsOn }) =>
    dependsOn.length > 0 ? `Task ${number} builds on ${dependsOn.join(' and ')}.` : [],
  );
  return {
    question: 'In what order do the tasks run?',
    options: [
      {
        name: "The planner's order",
        pros: 'The most is finished if the night is cut short',
        cons: 'It rests on an estimate',
      },
      { name: 'File order', pros: 'It is the order you wrote', cons: 'A hard task can hold up easy ones' },
    ],
    chose: `The planner's order: ${order}`,
    why: ['The likeliest to finish go first, and none before what it builds on.', ...links].join(' '),
    reverse: 'Add After: lines to the tasks, or choose some with --only.',
    stakes: 'low',
  };
}
