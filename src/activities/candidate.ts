import type { Inspection } from '../domain/evidence.js';
import type { LeftOut } from '../domain/left-out.js';
import { TRAILERS, trailers } from '../domain/markers.js';
import { Refusal } from '../domain/refusal.js';
import type { TaskStep } from '../domain/task.js';
import { type Draft, type Size, scratchCommit, sizeOf, snapshotTree, treeOf, writeCommit } from '../git/commit.js';
import { mergeTrees } from '../git/merge.js';
import { noteRefused } from '../git/refused.js';
import { git, resolveCommit } from '../git/run.js';
import { snapshotWorktree } from '../git/snapshot.js';
import { markAgentEnded } from '../git/unsaved.js';
import { candidateRef, moveBranch, setRef, type Worktree, writeFiles } from '../git/worktree.js';
import type { Night } from '../night/night.js';
import { readyWorktree } from '../night/worktree.js';
import { formatWorktree } from '../project/format.js';
import { readHabits } from '../report/commits/habits.js';
import { commitMessage } from '../report/commits/message.js';
import { styleOf } from '../report/commits/style.js';
import { inspectCommit } from './inspect.js';

/** The worktree as a commit, with what the boundary makes of it. With nothing new, the commit is the branch's head. */
export interface Candidate extends Inspection {
  commit: string;
  tree: string;
  subject: string;
  /** Of the whole branch. */
  size: Size;
  /** What of the work is in the worktree alone. */
  leftOut: LeftOut[];
}

export interface SnapshotOrder {
  /** The branch's head, then a commit that is being merged. */
  parents: string[];
  base: string;
  message?: string;
  state: 'complete' | 'unit' | 'unfinished';
  /** The implementer has run since the last one. */
  afterAgent: boolean;
}

const MAX_LISTED = 50;

export async function snapshot(
  night: Night,
  step: TaskStep,
  { parents, base, message: proposed, state, afterAgent }: SnapshotOrder,
): Promise<Candidate> {
  const { profile, redactor } = night;
  const [head = ''] = parents;
  const worktree = await readyWorktree(night, step);
  const { project } = await night.planned();
  if (state !== 'unfinished')
    await formatWorktree(profile, { id: step.id, project, dir: worktree.dir, base, slot: step.slot });
  if (afterAgent) await markAgentEnded(worktree);
  const [{ tree, leftOut }, headTree] = await Promise.all([snapshotWorktree(worktree), treeOf(profile, head)]);

  const { title } = night.task(step.number);
  const message = commitMessage(
    redactor.published(state === 'unfinished' ? `chore: keep unfinished work on ${title}` : (proposed ?? '')),
    title,
    await styleOf(profile, night.opening.origin.base.commit, { from: headTree, to: tree }),
  );
  const nothingNew = tree === headTree && parents.length === 1;
  const commit = nothingNew ? head : await commitFor(night, step, { tree, parents, message }, state === 'complete');
  const [inspection, size] = await Promise.all([
    inspectCommit(night, step.number, { base, head: commit, message }),
    sizeOf(profile, base, commit),
    setRef(profile, candidateRef(worktree), nothingNew ? undefined : commit),
  ]);
  if (!nothingNew && inspection.violations.length > 0) await noteRefused(profile, commit);
  return {
    ...inspection,
    violations: inspection.violations.slice(0, MAX_LISTED),
    leftOut: leftOut.slice(0, MAX_LISTED),
    commit,
    tree,
    subject: message.split('\n')[0] ?? '',
    size,
  };
}

export interface AdvanceOrder {
  commit: string;
  /** What the task's own changes are measured from. */
  base: string;
  /** The tree of the work to take out of the worktree, or `unknown` after a run that was cut short. */
  discard?: { tree: string } | 'unknown';
}

/** Moves the branch, and gives its size. With `discard`, the worktree's files go back to that commit too, apart from a person's edits. */
export async function advance(night: Night, step: TaskStep, { commit, base, discard }: AdvanceOrder): Promise<Size> {
  const worktree = await readyWorktree(night, step);
  await assertNoCommitOfTheUsers(worktree, commit);
  if (discard) await restore(night, step, worktree, { commit, base, discard });
  await moveBranch(worktree, commit);
  return sizeOf(night.profile, base, commit);
}

async function restore(
  night: Night,
  step: TaskStep,
  worktree: Worktree,
  { commit, discard }: Required<AdvanceOrder>,
): Promise<void> {
  const { profile } = night;
  if (discard === 'unknown') await markAgentEnded(worktree);
  const [files, target] = await Promise.all([snapshotTree(worktree), treeOf(profile, commit)]);
  const discarded = discard === 'unknown' ? files : discard.tree;
  if (discarded === target) return;
  const old = await scratchCommit(profile, discarded, [commit]);
  // Someone may have edited the worktree while the agent ran, which nothing tells from the agent's work.
  const text = `Took the work that was given up out of the worktree. \`git show ${old.slice(0, 12)}\` has it`;
  await night.store.add(`${step.id}.discarded`, { type: 'note', task: step.number, text });
  const [wanted = '', edited = ''] = await Promise.all(
    [target, files].map((tree) => scratchCommit(profile, tree, [old])),
  );
  await writeFiles(worktree, (await mergeTrees(profile, wanted, edited)).tree);
}

async function assertNoCommitOfTheUsers({ repo, branch, dir }: Worktree, commit: string): Promise<void> {
  const unmarked = ['--first-parent', '--invert-grep', '--fixed-strings', `--grep=${TRAILERS.key}: `];
  const tip = await resolveCommit(repo, `refs/heads/${branch}`);
  if (tip && (await git(repo, ['rev-list', ...unmarked, `${commit}..${tip}`])))
    throw new Refusal(
      `${branch} got a commit of yours while the task ran, so it and ${dir} are left as they are.`,
      'A retry builds on that commit.',
    );
}

/** Every commit of a night names its task, so that a fresh clone still knows what is done. */
export async function commitFor(night: Night, step: TaskStep, draft: Draft, complete: boolean): Promise<string> {
  const { key, covers, textHash } = night.task(step.number);
  const { origin } = night.opening;
  const { maxLine } = await readHabits(night.profile, origin.base.commit);
  const message = `${draft.message}\n\n${trailers({ keys: [key, ...covers], textHash, complete }, maxLine)}`;
  const { commit, signed } = await writeCommit(night.profile, origin, { ...draft, message });
  if (origin.sign && !signed)
    night.store.mention('unsigned', {
      type: 'needsYou',
      text: 'Signing stopped working during the night, so some commits are unsigned.',
    });
  return commit;
}
