import type { KeptChange, TestEdits } from '../domain/evidence.js';
import { readTrailers } from '../domain/markers.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import type { Ahead, Progress, TaskStep } from '../domain/task.js';
import { subjectsOf, treeOf } from '../git/commit.js';
import { existingCommits, ownBase } from '../git/history.js';
import { git, isAncestor } from '../git/run.js';
import { assertOnBranch } from '../git/worktree.js';
import { followRewrite } from '../night/base.js';
import { markTasksIssue } from '../night/issues.js';
import type { Night } from '../night/night.js';
import { foundationsOf, withdrawnIn } from '../night/withdrawn.js';
import { readyWorktree, worktreeOf } from '../night/worktree.js';
import { mergingPackages } from '../packages/merge.js';
import { fetchShared } from '../remote/index.js';
import { inspectCommit } from './inspect.js';
import { restoreKeptChange } from './kept-change.js';
import { placeBranch } from './place-branch.js';
import { changedForTaskSince } from './users-work.js';

export interface Opened {
  head: string;
  tree: string;
  base: string;
  lastReviewed: string;
  units: string[];
  editedTests: string[];
  /** Its last unit is there already, and nobody has asked for more. */
  built: boolean;
  /** The record's receipt is for this head. */
  checked: boolean;
  /** It is new, and at the default branch's commit. */
  onBase?: boolean;
  /** Set while it stands where it started ahead, with no commit of its own: the commit that it would start on now. */
  provisional?: string;
  /** What the task builds on and does not hold yet. */
  toMerge: string[];
  /** As its last run left them, with any yes of the user's since. */
  testEdits?: TestEdits;
  /** The titles of the findings that the user has accepted. */
  acceptedFindings?: string[];
  /** The worktree holds this change, for which the user has given leave. */
  keptChange?: KeptChange;
}

/** Makes the task's branch and worktree, or finds them as an earlier run left them. */
export async function openWork(
  night: Night,
  step: TaskStep,
  { parents, resume, stranded, ahead }: { parents: string[]; resume?: Progress; stranded?: boolean; ahead?: Ahead },
): Promise<Opened> {
  const { profile, opening } = night;
  await followRewrite(night);
  const { instruction } = await night.assignment(step.number);
  // What the user did, for this task or in a parent's place, is on the default branch and not on its parents'.
  const needsUsersWork =
    !resume?.done && (night.task(step.number).replacedParents || (await changedForTaskSince(night, step.number)));
  const usersWork = needsUsersWork ? [opening.origin.base.commit] : [];
  const footing = [...(await foundationsOf(night, step.number)), ...parents, ...usersWork];
  // A late review leaves a published branch on the base that it has.
  const wanted = footing.length > 0 || resume?.done ? footing : [opening.origin.base.commit];
  const first = wanted[0] ?? opening.origin.base.commit;

  const worktree = await worktreeOf(night, step.number);
  await fetchShared(night, wanted);
  const head = await placeBranch(night, step, worktree, { first, resume, stranded });
  const isNew = head === first && !resume;
  // An earlier night's branch is no guess. After an upgrade the record alone knows where the task started.
  const provisional =
    head === night.task(step.number).provisional || (isNew && ahead !== undefined && head === (parents[0] ?? head));
  const set = { branch: worktree.branch, worktree: worktree.dir, head, provisional: provisional ? head : null };
  const running = resume?.done
    ? {}
    : { status: 'running' as const, started: new Date().toISOString(), step: 'Worktree' };
  await night.store.add(step.id, { type: 'task', task: step.number, set: { ...set, ...running } });

  // The forge being away is no reason to wait.
  const unmarked = (error: unknown): void => {
    const text = `Its issue does not show that it is being worked on: ${messageOf(error)}`;
    night.store.mention(`${step.id}:issue`, { type: 'note', task: step.number, text });
  };
  const working = resume?.done ? undefined : markTasksIssue(night, step.number, 'running').catch(unmarked);
  const [tree] = await Promise.all([treeOf(profile, head), readyWorktree(night, step, { head }), working]);
  const keptChange = await restoreKeptChange(night, step, worktree, head);
  if (isNew || provisional)
    return {
      head,
      tree,
      base: head,
      lastReviewed: head,
      units: [],
      editedTests: [],
      built: false,
      checked: false,
      onBase: head === opening.origin.base.commit,
      provisional: provisional ? first : undefined,
      toMerge: wanted.slice(1),
      keptChange,
    };
  await assertOnBranch(worktree);
  const base = (head === resume?.head && resume.base) || (await findBase(night, step, head, [resume?.base, ...wanted]));
  const [reviewed] = await existingCommits(profile, [resume?.lastReviewed]);
  const lastReviewed = reviewed && (await isAncestor(profile, reviewed, head)) ? reviewed : base;
  const [units, { editedTests }, message] = await Promise.all([
    subjectsOf(profile, base, head),
    inspectCommit(night, step.number, { base, head, message: '' }),
    git(profile, ['log', '-1', '--format=%B', '--no-show-signature', head]),
  ]);
  const askedForMore = keptChange || (instruction && night.task(step.number).acceptedHead !== head);
  const built = head !== base && !askedForMore && readTrailers(message).at(-1)?.complete === true;
  const checked = night.task(step.number).receipt?.commit === head;
  const { testEdits, findings } = night.task(step.number);
  const acceptedFindings = findings.flatMap(({ title, outcome }) => (outcome === 'accepted' ? title : []));
  const branch = { head, tree, base, lastReviewed, units, editedTests };
  return { ...branch, built, checked, toMerge: wanted, testEdits, acceptedFindings, keptChange };
}

/** Whoever pushed to the branch may have merged the default branch in, also as that was before a rewrite. */
async function findBase(
  night: Night,
  { id, number }: TaskStep,
  head: string,
  below: (string | undefined)[],
): Promise<string> {
  const { branch, commit } = night.opening.origin.base;
  const [withdrawn] = await withdrawnIn(night, number, head);
  const base = await ownBase(night.profile, head, [...below, withdrawn, commit], mergingPackages(night.profile, id));
  if (base) return base;
  throw new Refusal(`Its branch shares no history with ${branch}.`, `Rebase it onto ${branch}, or delete it.`);
}
