import { z } from 'zod';
import { decisionSchema } from './answers.js';
import type { Item } from './item.js';
import { type NightRecord, type TaskRecord, taskRecordSchema } from './record.js';

/** A finished task of an earlier night that tonight follows up, under tonight's number. */
export const carriedSchema = z.object({
  task: taskRecordSchema,
  body: z.string(),
  decisions: z.array(decisionSchema),
  /** Its merged parents' heads. */
  squashed: z.array(z.string()).optional(),
});
export type Carried = z.infer<typeof carriedSchema>;

/** A finished task that has not merged. `below` are the branches that it builds on. */
export type Published = Omit<Carried, 'body'> & { below: string[] };

/** The tasks that are owed a review or have an errand, with those stacked on them. Both lists have parents first. */
export function carry(published: Published[], items: Item[]): Carried[] {
  const itemOf = new Map(items.map((item) => [item.key, item]));
  const numbers = new Map<string | undefined, number>();
  let spare = items.length;
  return published.flatMap(({ task, below, ...rest }) => {
    const dependsOn = [...new Set(below.flatMap((branch) => numbers.get(branch) ?? []))];
    if (!task.reviewsPending && dependsOn.length === 0 && !task.errands?.some(({ failed }) => !failed)) return [];
    const item = itemOf.get(task.key);
    const number = item?.number ?? ++spare;
    numbers.set(task.branch, number);
    const tonight = { number, dependsOn, cost: 0, tokens: 0, runs: undefined, worker: undefined };
    return { ...rest, task: { ...task, ...tonight }, body: item?.body ?? '' };
  });
}

/** The tasks whose reviews are still owed, with those stacked on them, parents first. */
export async function takeOver(
  records: NightRecord[],
  items: Item[],
  stillOpen: (task: TaskRecord) => Promise<boolean>,
): Promise<Carried[]> {
  const latest = new Map(records.flatMap(({ tasks }) => tasks.map((task) => [task.key, task] as const)));
  const itemOf = new Map(items.map((item) => [item.key, item]));
  const carried: Carried[] = [];
  let spare = items.length;
  for (const record of records) {
    const numbers = new Map<number, number>();
    for (const task of record.tasks.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0))) {
      const dependsOn = task.dependsOn.flatMap((parent) => numbers.get(parent) ?? []);
      const owed = task.status === 'done' && (task.reviewsPending || dependsOn.length > 0);
      if (!owed || latest.get(task.key) !== task || !(await stillOpen(task))) continue;
      const item = itemOf.get(task.key);
      const number = item?.number ?? ++spare;
      numbers.set(task.number, number);
      const decisions = record.decisions.filter((decision) => decision.task === task.number);
      carried.push({ task: { ...task, number, dependsOn, cost: 0, tokens: 0 }, body: item?.body ?? '', decisions });
    }
  }
  return carried;
}
