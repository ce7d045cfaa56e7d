import { existsSync } from 'node:fs';
import { messageOf, Refusal } from '../domain/refusal.js';
import type { Progress, TaskStep } from '../domain/task.js';
import { assertBranchFree } from '../git/checked-out.js';
import { commitsBeyond, existingCommits } from '../git/history.js';
import { fetchBranch } from '../git/remote.js';
import { isAncestor, resolveCommit } from '../git/run.js';
import { namePaths, unsavedWork } from '../git/unsaved.js';
import { setRef, type Worktree, writeFiles } from '../git/worktree.js';
import { earlierNights } from '../night/earlier.js';
import type { Night } from '../night/night.js';
import { reconcile } from './reconcile.js';

/** Puts the task's branch where it has all that this clone, the night and origin have. A new one starts at `first`. */
export async function placeBranch(
  night: Night,
  step: TaskStep,
  worktree: Worktree,
  { first, resume, stranded }: { first: string; resume?: Progress; stranded?: boolean },
): Promise<string> {
  const { profile, store } = night;
  const { branch, dir } = worktree;
  const ref = `refs/heads/${branch}`;
  await assertBranchFree(profile, branch, dir);
  if (resume) await recallPushes(night, step, branch);
  const task = night.task(step.number);
  const mayBeOnOrigin = task.pushed || task.movedFrom || (resume && night.pushes(step.number));
  const [local, origins] = await Promise.all([
    resolveCommit(profile, ref),
    stranded ? fetchBranch(profile, branch) : mayBeOnOrigin ? originsHead(night, step, branch) : undefined,
  ]);
  // A guest's commits that never reached origin are not here.
  const [ours] = await existingCommits(profile, [resume?.head]);
  if (resume && !ours && !origins && !local) throw new Refusal(`The commits of ${branch} are not in this clone.`);
  const { head: known, movedFrom } = await reconcile(night, task, { branch, ours, base: resume?.base, origins, local });

  const seen = [known, ours, origins, task.head, task.pushedHead, task.movedFrom, first];
  const added = local && (await commitsBeyond(profile, local, await existingCommits(profile, seen))).length > 0;
  const furtherHere = local && known && known === ours && (await isAncestor(profile, known, local));
  const head = (added || furtherHere ? local : known) ?? local ?? first;

  // With a step under way, the edits are those of an agent that ran on through an upgrade.
  if (local && !task.step) {
    if (added && resume?.done && night.pushes(step.number))
      throw new Refusal(`${branch} has commits of yours that are not pushed.`, 'Push them, or discard them.');
    if (resume?.done || head !== local) await assertNoEdits(worktree, local);
  }
  // The checks above took a while.
  if (head !== local) await assertBranchFree(profile, branch, dir);
  if (local && head !== local && existsSync(dir)) await writeFiles(worktree, head);
  if (head !== local) await setRef(profile, ref, head);
  const pushedHead = origins && (await isAncestor(profile, origins, head)) ? origins : undefined;
  await store.add(`${step.id}:placed`, { type: 'task', task: step.number, set: { pushedHead, movedFrom } });
  return head;
}

/** A task that continues an earlier night's branch starts with no memory of what origin was given. */
async function recallPushes(night: Night, { id, number }: TaskStep, branch: string): Promise<void> {
  const task = night.task(number);
  const { key, ...set } = (await earlierNights(night)).tasks.get(branch) ?? {};
  if (key === task.key && !task.pushedHead && !task.movedFrom)
    await night.store.add(`${id}:recalled`, { type: 'task', task: number, set });
}

/** With origin away the task goes on from the last fetch. Its push finds whatever came since. */
async function originsHead(night: Night, { id, number }: TaskStep, branch: string): Promise<string | undefined> {
  try {
    return await fetchBranch(night.profile, branch);
  } catch (error) {
    const text = `It goes on without what may have been pushed to its branch meanwhile. ${messageOf(error)}`;
    night.store.mention(`${id}:unfetched`, { type: 'note', task: number, text });
    const fetched = await resolveCommit(night.profile, `refs/remotes/origin/${branch}`);
    const [pushed] = await existingCommits(night.profile, [night.task(number).pushedHead]);
    // In a single-branch clone a push leaves that ref behind.
    return fetched && pushed && (await isAncestor(night.profile, fetched, pushed)) ? pushed : fetched;
  }
}

/** A follow-up may reset the worktree, and removes it. */
async function assertNoEdits(worktree: Worktree, local: string): Promise<void> {
  const unsaved = await unsavedWork(worktree, local);
  if (unsaved.length > 0)
    throw new Refusal(
      `${worktree.dir} has edits that are not committed: ${namePaths(unsaved)}.`,
      'Commit and push them, or discard them.',
    );
}
