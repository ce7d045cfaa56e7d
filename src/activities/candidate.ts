import type { Inspection } from '../domain/evidence.js';
import { trailers } from '../domain/markers.js';
import { type Draft, type Size, sizeOf, snapshotTree, treeOf, writeCommit } from '../git/commit.js';
import { candidateRef, moveBranch, setRef, writeFiles } from '../git/worktree.js';
import { formatWorktree } from '../project/format.js';
import { commitMessage } from '../report/commit.js';
import { inspectCommit } from './inspect.js';
import type { Night } from './night.js';
import { readyWorktree, type TaskStep } from './worktree.js';

/** The worktree as a commit, with what the boundary makes of it. With nothing new, the commit is the branch's head. */
export interface Candidate extends Inspection {
  commit: string;
  tree: string;
  subject: string;
  /** Of the whole branch. */
  size: Size;
}

export interface SnapshotOrder {
  /** The branch's head, then a commit that is being merged. */
  parents: string[];
  base: string;
  message?: string;
  state: 'complete' | 'unit' | 'unfinished';
}

export async function snapshot(
  night: Night,
  step: TaskStep,
  { parents, base, message: proposed, state }: SnapshotOrder,
): Promise<Candidate> {
  const { profile, redactor } = night;
  const [head = ''] = parents;
  const worktree = await readyWorktree(night, step);
  const { project } = await night.planned();
  if (state !== 'unfinished')
    await formatWorktree(profile, { id: step.id, project, dir: worktree.dir, base, slot: step.slot });
  const [tree, headTree] = await Promise.all([snapshotTree(worktree), treeOf(profile, head)]);

  const { title } = night.task(step.number);
  const message = commitMessage(
    redactor.published(state === 'unfinished' ? `chore: keep unfinished work on ${title}` : (proposed ?? '')),
    title,
  );
  const nothingNew = tree === headTree && parents.length === 1;
  const commit = nothingNew ? head : await commitFor(night, step, { tree, parents, message }, state === 'complete');
  const [inspection, size] = await Promise.all([
    inspectCommit(night, step.number, { base, head: commit, message }),
    sizeOf(profile, base, commit),
    setRef(profile, candidateRef(worktree), nothingNew ? undefined : commit),
  ]);
  return {
    ...inspection,
    violations: inspection.violations.slice(0, 50),
    commit,
    tree,
    subject: message.split('\n')[0] ?? '',
    size,
  };
}

/** Moves the branch. With `restore`, the worktree's files go back to that commit too. */
export async function advance(
  night: Night,
  step: TaskStep,
  { commit, restore }: { commit: string; restore: boolean },
): Promise<void> {
  const worktree = await readyWorktree(night, step);
  if (restore) await writeFiles(worktree, commit);
  await moveBranch(worktree, commit);
}

/** Every commit of a night names its task, so that a fresh clone still knows what is done. */
export async function commitFor(night: Night, step: TaskStep, draft: Draft, complete: boolean): Promise<string> {
  const { key, covers, textHash } = night.task(step.number);
  const message = `${draft.message}\n\n${trailers({ keys: [key, ...covers], textHash, complete })}`;
  const { origin } = night.opening;
  const { commit, signed } = await writeCommit(night.profile, origin, { ...draft, message });
  if (origin.sign && !signed)
    night.store.mention('unsigned', {
      type: 'needsYou',
      text: 'Signing stopped working during the night, so some commits are unsigned.',
    });
  return commit;
}
