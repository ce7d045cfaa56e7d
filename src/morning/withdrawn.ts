import { basesOf } from '../domain/bases.js';
import { isOpen } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { existingCommits, listCommits } from '../git/history.js';
import { mergeTrees } from '../git/merge.js';
import { moveCommits } from '../git/move.js';
import { isAncestor } from '../git/run.js';
import { heldBy, nameWithdrawn, withdrawnCommits } from '../git/withdrawn.js';
import { firstOf } from '../report/words.js';
import { amend } from './amend.js';
import { mergeCommit } from './commits.js';
import { allHeld, latestWithTasks, nameOf } from './held.js';
import type { Entry, Landing } from './landing.js';
import { baseOf, wasTakenOff } from './merged.js';
import { stackedOn } from './stack.js';

export const findWithdrawn = ({ profile, branch, records }: Landing): Promise<Set<string>> =>
  withdrawnCommits(profile, branch, basesOf(records, branch));

/** Where a task holds commits that were taken off the base, makes its `head` its own commits alone. No branch moves. */
export async function moveOffWithdrawn(landing: Landing): Promise<void> {
  const { profile, identity, queue, merged, branch, keys } = landing;
  const withdrawn = new Set([...(await findWithdrawn(landing)), ...(await withdrawnParents(landing))]);
  for (const entry of queue) {
    if ((await heldBy(profile, entry.head, withdrawn, keys)).length === 0) continue;
    const held = await heldBy(profile, entry.tip, withdrawn, keys);
    const parents = await stackedOn(profile, entry, entry.tip, queue.slice(0, queue.indexOf(entry)), [landing.base]);
    const parentTips = await existingCommits(
      profile,
      parents.flatMap(({ tip, task }) => [tip, task.head, task.movedFrom]),
    );
    const onto = await withParents(landing, entry, parents);
    const moved = await moveCommits(profile, identity, {
      head: entry.tip,
      onto,
      leave: [...held, ...merged, ...parentTips],
    });
    const without = nameWithdrawn(held, branch);
    if ('conflicts' in moved)
      await refuse(landing, entry, `${without}, and its own work conflicts without that`, moved);
    else Object.assign(entry, { head: moved.head, without });
  }
}

/** A parent that was squashed was never in the base as its own commits, which a child holds when the squash is taken off. */
async function withdrawnParents(landing: Landing): Promise<string[]> {
  const { profile, base, queue, records } = landing;
  const tips = queue.map(({ tip }) => tip);
  const held = new Set(await listCommits(profile, tips, [base]));
  const heads: string[] = [];
  for (const { task } of allHeld(records))
    if (task.head && held.has(task.head) && (await wasTakenOff(profile, baseOf(landing), task))) heads.push(task.head);
  return listCommits(profile, heads, [base]);
}

/** The base, with the tasks that one is stacked on. */
async function withParents(landing: Landing, entry: Entry, parents: Entry[]): Promise<string> {
  const { profile, branch, merged } = landing;
  let onto = landing.base;
  for (const parent of parents) {
    if (await isAncestor(profile, onto, parent.head)) {
      onto = parent.head;
      continue;
    }
    const { tree, conflicts } = await mergeTrees(profile, parent.head, onto, merged);
    if (conflicts.length > 0)
      await refuse(landing, entry, `${nameOf(parent)}, which conflicts with ${branch}`, { conflicts });
    onto = await mergeCommit(landing, tree, [onto, parent.head], `chore: merge ${parent.task.branch}`);
  }
  return onto;
}

async function refuse(
  { profile, queue, records }: Landing,
  entry: Entry,
  what: string,
  { conflicts }: { conflicts: string[] },
): Promise<never> {
  const { task, record } = entry;
  const cause = `holds ${what}: ${firstOf(conflicts, 5, String).join(', ')}.`;
  const canRetry = record === latestWithTasks(records) && !isOpen(record);
  const redo = `nightshift ${canRetry ? `retry ${task.slug}` : 'start'}`;
  // `retry` takes up a finished task only when something of it needs the user.
  if (canRetry) {
    const text = `It cannot land, as its branch ${cause} Have its agent redo that: \`${redo}\``;
    await amend(profile, entry, { type: 'needsYou', task: task.number, topic: 'push', text });
  }
  const before = queue.slice(0, queue.indexOf(entry)).map((each) => each.task.slug);
  throw new Refusal(
    `The branch of ${nameOf(entry)} ${cause}`,
    [
      `Have its agent redo that: ${redo}`,
      ...(before.length > 0 ? [`Or land those before it: nightshift land ${before.join(' ')}`] : []),
    ].join('\n'),
  );
}
