import { readTrailers } from '../domain/markers.js';
import { Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import type { TaskStep } from '../domain/task.js';
import { assertBranchFree } from '../git/checked-out.js';
import { scratchCommit, snapshotTree, subjectsOf, treeOf } from '../git/commit.js';
import { mergeTrees } from '../git/merge.js';
import { changedPaths, type Moved, type MoveOrder, moveChanges, moveCommits, ownCommits } from '../git/move.js';
import { isAncestor, resolveCommit } from '../git/run.js';
import { nameWithdrawn } from '../git/withdrawn.js';
import { moveBranch, type Worktree, writeFiles } from '../git/worktree.js';
import { followRewrite } from '../night/base.js';
import type { Night } from '../night/night.js';
import { foundationsOf, withdrawnFromBase, withdrawnIn } from '../night/withdrawn.js';
import { readyWorktree } from '../night/worktree.js';
import { fetchShared } from '../remote/index.js';
import { ownSubject } from '../report/commits/style.js';
import { commitFor } from './candidate.js';
import { inspectCommit } from './inspect.js';

export interface Move {
  head: string;
  tree: string;
  base: string;
  units: string[];
  editedTests: string[];
  /** What it has left behind, in words. */
  withdrawn: string;
  /** With any, the branch is at its new base, and the task's other changes are in the worktree's files. */
  conflicts: string[];
  /** What the task builds on, of which a part may still have to be merged in. */
  footing: string[];
}

const MAX_CONFLICTS = 100;

/**
 * Moves a task's own commits onto its new base, if its branch holds commits that were taken off the default branch.
 * It stays while one of its parents holds them too. `look` fetches the default branch first.
 */
export async function moveOffWithdrawn(
  night: Night,
  step: TaskStep,
  { head, base, parents, look }: { head: string; base: string; parents: string[]; look: boolean },
): Promise<Move | undefined> {
  const { profile, opening } = night;
  const { number } = step;
  if (look) await followRewrite(night);
  const withdrawn = await withdrawnFromBase(night);
  const held = await withdrawnIn(night, number, head, withdrawn);
  if (held.length === 0) return undefined;
  const below = [...(await foundationsOf(night, number)), ...parents];
  const footing = below.length > 0 ? below : [opening.origin.base.commit];
  await fetchShared(night, footing);
  for (const commit of footing) if ((await withdrawnIn(night, number, commit, withdrawn)).length > 0) return undefined;

  const worktree = await readyWorktree(night, step);
  await assertBranchFree(profile, worktree.branch, worktree.dir);
  const onto = await joined(night, step, footing);
  const order = { head, onto, leave: [base, ...held, opening.origin.base.commit], withdrawn: held.slice(0, 1) };
  const named = nameWithdrawn(held, opening.origin.base.branch);
  const moved = await moveCommits(profile, opening.origin, order);
  const conflicts = 'conflicts' in moved ? moved.conflicts.slice(0, MAX_CONFLICTS) : [];
  if (conflicts.length > 0 && (await hasOthersCommits(night, order)))
    throw new Refusal(
      `${worktree.branch} holds ${named}. It has commits that no night made, and moving it conflicts in ${conflicts.slice(0, 10).join(', ')}.`,
      `On that branch, run: \`git rebase --onto ${onto} ${base}\`. If origin has the branch, force-push it then.`,
    );

  const next = 'head' in moved ? moved.head : onto;
  const files = await withUncommitted(night, worktree, order, moved);
  await rememberOldHead(night, step, worktree.branch, head);
  await writeFiles(worktree, files);
  await moveBranch(worktree, next);
  await readyWorktree(night, step, { prepareAgain: true });
  const [tree, units, { editedTests }] = await Promise.all([
    treeOf(profile, next),
    subjectsOf(profile, onto, next),
    inspectCommit(night, number, { base: onto, head: next, message: '' }),
  ]);
  return { head: next, tree, base: onto, units, editedTests, withdrawn: named, conflicts, footing };
}

/** One commit that holds them all, apart from those that conflict. */
async function joined(night: Night, step: TaskStep, [first = '', ...others]: string[]): Promise<string> {
  const { profile } = night;
  let head = first;
  for (const commit of others) {
    if (await isAncestor(profile, commit, head)) continue;
    const { tree, conflicts } = await mergeTrees(profile, head, commit);
    const message = await ownSubject(profile, night.opening.origin.base.commit, 'chore: merge the moved base');
    const draft = { tree, parents: [head, commit], message };
    if (await isAncestor(profile, head, commit)) head = commit;
    else if (conflicts.length === 0) head = await commitFor(night, step, draft, false);
  }
  return head;
}

/** An agent can redo a night's changes from the task's text, but not a person's. */
async function hasOthersCommits({ profile }: Night, order: MoveOrder): Promise<boolean> {
  const commits = await ownCommits(profile, order);
  return commits.some(({ parents, message }) => parents.length === 1 && readTrailers(message).length === 0);
}

/** The tree that the worktree is to have. */
async function withUncommitted(
  { profile }: Night,
  worktree: Worktree,
  order: MoveOrder,
  moved: Moved,
): Promise<string> {
  const files = await snapshotTree(worktree);
  if (files === moved.tree || files === (await treeOf(profile, order.head))) return moved.tree;
  const head = await scratchCommit(profile, files, [order.head]);
  const { tree, conflicts } = await moveChanges(profile, { ...order, head });
  const edited = new Set(await changedPaths(profile, order.head, head));
  const lost = conflicts.filter((path) => edited.has(path));
  if (lost.length === 0) return tree;
  throw new Refusal(
    `${worktree.dir} has edits to ${lost.slice(0, 10).join(', ')} that are not committed and do not fit its rewritten base.`,
    `Put them aside with: \`git -C ${shellWord(worktree.dir)} stash --include-untracked\``,
  );
}

/** Only the user may replace what origin has, and the push must know that nothing of that is lost by it. */
async function rememberOldHead(night: Night, { id, number }: TaskStep, branch: string, head: string): Promise<void> {
  const { profile, store } = night;
  const { pushed, movedFrom } = night.task(number);
  if (movedFrom && !(await isAncestor(profile, movedFrom, head))) return;
  if (pushed || (await resolveCommit(profile, `refs/remotes/origin/${branch}`)))
    await store.add(id, { type: 'task', task: number, set: { movedFrom: head } });
}
