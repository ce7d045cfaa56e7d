import type { TaskStep } from '../domain/task.js';
import { scratchCommit, snapshotTree, treeOf } from '../git/commit.js';
import { existingCommits } from '../git/history.js';
import { isAncestor } from '../git/run.js';
import { moveBranch, writeFiles } from '../git/worktree.js';
import type { Night } from '../night/night.js';
import { withdrawnIn } from '../night/withdrawn.js';
import { readyWorktree } from '../night/worktree.js';
import { mergingPackages } from '../packages/merge.js';
import { fetchShared } from '../remote/index.js';
import { ownSubject } from '../report/commits/style.js';
import { commitFor } from './candidate.js';

/** `base` is the task's new base. Conflicts are left in the worktree's files, and the branch stays where it was. */
export type Merge = { base: string } & ({ head: string; tree: string } | { conflicts: string[] });

/** Merges a commit into the task's branch, unless it is there already. Uncommitted work is carried along. */
export async function mergeIn(
  night: Night,
  step: TaskStep,
  order: { head: string; base: string; commit: string; complete: boolean },
): Promise<Merge | undefined> {
  const { profile } = night;
  const { head, commit } = order;
  await fetchShared(night, [commit]);
  if (await isAncestor(profile, commit, head)) return undefined;
  // It was the default branch's when the merge was asked for.
  if ((await withdrawnIn(night, step.number, commit)).includes(commit)) return undefined;
  const scratch = (tree: string, parents: string[]): Promise<string> => scratchCommit(profile, tree, parents);
  // Only the default branch can hold a squashed parent, or what the user did in a parent's place.
  const ofDefault = await isAncestor(profile, commit, night.opening.origin.base.commit);
  const replaced = ofDefault ? await existingCommits(profile, night.task(step.number).replacedParents ?? []) : [];
  const squashed = ofDefault ? [...night.squashed(), ...replaced] : [];

  const merge = mergingPackages(profile, step.id);
  const worktree = await readyWorktree(night, step);
  const [merged, files, headTree] = await Promise.all([
    merge(head, commit, squashed),
    snapshotTree(worktree),
    treeOf(profile, head),
  ]);
  const holdsBase = await Promise.all([commit, ...replaced].map((tip) => isAncestor(profile, order.base, tip)));
  const base =
    squashed.includes(order.base) || holdsBase.includes(true)
      ? commit
      : await scratch((await merge(order.base, commit)).tree, [order.base, commit]);
  const untouched = files === headTree || files === merged.tree;
  await writeFiles(
    worktree,
    untouched ? merged.tree : (await merge(await scratch(files, [head]), commit, squashed)).tree,
  );
  const relocking = merged.relocked
    ? `The package manager merged ${merged.relocked.join(', ')}`
    : merged.notRelocked && `The dependencies could not be merged: ${merged.notRelocked}`;
  if (relocking) night.store.mention(`${step.id}:relocked`, { type: 'note', task: step.number, text: relocking });
  if (merged.conflicts.length > 0) return { base, conflicts: merged.conflicts.slice(0, 100) };

  const message = await ownSubject(profile, night.opening.origin.base.commit, 'chore: merge the moved base');
  const draft = { tree: merged.tree, parents: [head, commit], message };
  const next = (await isAncestor(profile, head, commit)) ? commit : await commitFor(night, step, draft, order.complete);
  await moveBranch(worktree, next);
  await readyWorktree(night, step, { prepareAgain: true });
  // A branch with no work of its own yet starts from the merge.
  return { base: head === order.base ? next : base, head: next, tree: merged.tree };
}
