import { Refusal } from '../domain/refusal.js';
import { existingCommits } from '../git/history.js';
import { isAncestor } from '../git/run.js';
import { mergeSeries } from '../git/series.js';
import { mergingPackages } from '../packages/merge.js';
import { hasCommits } from '../report/words.js';
import { nameOf } from './held.js';
import type { Entry, Landing } from './landing.js';
import { baseOf, whyNotIn } from './merged.js';

export interface Empty {
  /** Their work is in the base already. */
  merged: Entry[];
  /** For those whose work is on neither their branch nor the base. */
  reasons: Refusal[];
}

/** Takes out of the queue each task whose merge would change nothing. */
export async function leaveOutEmpty(landing: Landing): Promise<Empty> {
  const { profile, base, queue } = landing;
  const heads = queue.map(({ head }) => head);
  const { trees, onto } = await mergeSeries(profile, mergingPackages(profile, 'land'), base, heads, landing.merged);
  const empty: Empty = { merged: [], reasons: [] };
  landing.queue = [];
  for (const [at, entry] of queue.entries()) {
    const { task, head, pull } = entry;
    const changesNothing = async (count: number, commit: string): Promise<boolean> => {
      const { tree, conflicts } = await onto(count, commit);
      return conflicts.length === 0 && tree === trees[count];
    };
    const isInHistory = await isAncestor(profile, head, base);
    if (!isInHistory && (at + 1 >= trees.length || trees[at + 1] !== trees[at])) {
      landing.queue.push(entry);
      continue;
    }
    const missing = hasCommits(task) && (await whyNotIn(profile, baseOf(landing), task));
    const [built] = await existingCommits(profile, [task.head]);
    // A PR is merged all the same, which closes it. So is a task whose change an earlier one of these brings.
    const staysInQueue = missing ? built !== undefined && (await changesNothing(at, built)) : pull !== undefined;
    if (staysInQueue && !isInHistory) landing.queue.push(entry);
    else if (!missing) empty.merged.push(entry);
    else empty.reasons.push(emptyRefusal(landing, entry, missing));
  }
  return empty;
}

const emptyRefusal = ({ branch }: Landing, entry: Entry, missing: string): Refusal =>
  new Refusal(
    `The branch of ${nameOf(entry)} has no change to bring to ${branch}. ${missing}.`,
    `To turn it down: nightshift undo ${entry.task.slug}`,
  );
