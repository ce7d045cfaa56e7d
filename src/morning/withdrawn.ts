import { basesOf, isOpen } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { existingCommits, listCommits } from '../git/history.js';
import { mergeTrees } from '../git/merge.js';
import { moveCommits } from '../git/move.js';
import { isAncestor } from '../git/run.js';
import { heldBy, nameWithdrawn, withdrawnCommits } from '../git/withdrawn.js';
import { firstOf } from '../report/words.js';
import { amend } from './amend.js';
import { upkeepCommit } from './commits.js';
import { allHeld, latestWithTasks, nameOf, stackedOn } from './held.js';
import type { Entry, Landing } from './landing.js';
import { baseOf, wasTakenOff } from './merged.js';
import { formerTips, tipsOf } from './tips.js';
import { listWorktrees } from './worktrees.js';

/** The commits that the base once had, and has no more. */
async function findWithdrawn(landing: Landing): Promise<Set<string>> {
  const { profile, branch, records } = landing;
  const known = await withdrawnCommits(profile, branch, basesOf(records, branch));
  return new Set([...known, ...(await withdrawnHere(landing)), ...(await withdrawnParents(landing))]);
}

export async function holdsWithdrawn(landing: Landing): Promise<boolean> {
  const withdrawn = await findWithdrawn(landing);
  for (const { tip } of landing.queue)
    if ((await heldBy(landing.profile, tip, withdrawn, landing.keys)).length > 0) return true;
  return false;
}

/** Where a task holds commits that were taken off the base, makes its `head` its own commits alone. No branch moves. */
export async function moveOffWithdrawn(landing: Landing): Promise<void> {
  const { profile, identity, queue, merged, branch, keys } = landing;
  const withdrawn = await findWithdrawn(landing);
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

/** For a task that has landed. `land` deletes no branch, and what was taken off the base may be a secret. */
export async function warnOfOldBranch(landing: Landing, { task }: Entry): Promise<void> {
  const { profile, keys, user } = landing;
  const { branch, here, origin } = await tipsOf(profile, task.branch ?? '');
  const withdrawn = await findWithdrawn(landing);
  const checkouts = (await listWorktrees(profile)).filter((each) => each.branch === branch);
  const leave = checkouts.map(({ dir }) => `git -C ${shellWord(dir)} switch --detach ${shellWord(landing.branch)} && `);
  for (const [tip, where, command] of [
    [here, 'here', `${leave.join('')}git branch -D ${branch}`],
    [origin, 'on origin', `git push origin --delete ${branch}`],
  ]) {
    const held = tip ? await heldBy(profile, tip, withdrawn, keys) : [];
    if (held.length > 0)
      user.tell(`${branch} ${where} still holds ${nameWithdrawn(held, landing.branch)}.\nTo delete it: ${command}`);
  }
}

/** What was reset off the branch here without ever reaching origin. A landing of these tasks that was taken back is not. */
async function withdrawnHere({ profile, branch, where, queue }: Landing): Promise<string[]> {
  const { here, origin } = await tipsOf(profile, branch);
  if (where !== 'checkout' || !here) return [];
  const kept = [here, origin ?? here];
  const former = new Set(await formerTips(profile, `refs/heads/${branch}`));
  const heads = await existingCommits(
    profile,
    queue.map(({ task }) => task.head),
  );
  const tips: string[] = [];
  for (const tip of (await listCommits(profile, [...former], kept)).filter((commit) => former.has(commit))) {
    const holdsTask = await Promise.all(heads.map((head) => isAncestor(profile, head, tip)));
    if (!holdsTask.includes(true)) tips.push(tip);
  }
  return listCommits(profile, tips, kept);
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
    onto = await upkeepCommit(landing, tree, [onto, parent.head], `chore: merge ${parent.task.branch}`);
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
