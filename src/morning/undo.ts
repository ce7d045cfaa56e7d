import { existsSync } from 'node:fs';
import type { NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { localBranches, originBranches } from '../git/branches.js';
import { existingCommits } from '../git/history.js';
import { fetchBranches } from '../git/remote.js';
import { isAncestor } from '../git/run.js';
import { complaint, unattendedGit } from '../git/unattended.js';
import { removeWorktree } from '../git/worktree.js';
import type { GitHub } from '../github/connect.js';
import { closePull, retarget } from '../github/landing.js';
import { listNightPulls } from '../github/pulls.js';
import type { Profile } from '../home/profile.js';
import { allHeld, amend, closedRecords, findHeld, type Held, nameOf } from './held.js';
import { stackedOn } from './stack.js';
import type { User } from './user.js';
import { hasChanges, listWorktrees, worktreeOf } from './worktrees.js';

export interface Undone {
  task: number;
  /** The PRs that were closed. */
  closed: string[];
  /** Each branch's last commit, from which `git branch` can bring it back. */
  deleted: { branch: string; where: 'origin' | 'here'; commit: string }[];
  /** The tasks whose branches still hold its work. */
  stacked: { number: number; slug: string }[];
}

/** Closes a task's PR, and deletes its branch and worktree. Run again, it finishes what is left. */
export async function undo(profile: Profile, name: string, github: GitHub | undefined, user: User): Promise<Undone> {
  const records = await closedRecords(profile);
  const held = findHeld(records, name);
  const { task, record } = held;
  const { branch, number } = task;
  if (!branch) throw new Refusal(`There is nothing to undo: ${nameOf(held)} has no branch.`);
  if (task.pr && !github)
    throw new Refusal(`${task.pr} cannot be closed, as GitHub cannot be used.`, 'See why: nightshift doctor');
  const all = github ? await listNightPulls(github) : [];
  const own = all.filter((pull) => pull.url === task.pr || (pull.branch === branch && pull.state === 'open'));
  const pushed = await pushedBranches(profile, task.pushed || own.length > 0, [
    branch,
    ...own.map((pull) => pull.branch),
  ]);
  const local = (await localBranches(profile)).commits.get(branch);
  if (task.settled === 'merged' || own.some(({ state }) => state === 'merged') || (await isInBase(profile, held)))
    throw new Refusal(`The work of ${nameOf(held)} has merged.`, 'Take it back with git revert.');
  const worktree = worktreeOf(profile, task);
  const elsewhere = (await listWorktrees(profile)).find((each) => each.branch === branch && each.dir !== worktree.dir);
  if (elsewhere)
    throw new Refusal(`${branch} is checked out in ${elsewhere.dir}.`, 'Switch that checkout to another branch.');

  const open = own.filter(({ state }) => state === 'open');
  const stacked = await findStacked(profile, held, records);
  const deleted = [...pushed, ...(local ? [{ branch, where: 'here' as const, commit: local }] : [])];
  const unsaved = (await hasChanges(worktree)) ? ', with its uncommitted changes' : '';
  const plan = [
    ...open.map(({ url }) => `Close ${url}`),
    ...deleted.map(
      (each) =>
        `Delete ${each.branch} ${each.where === 'here' ? 'here' : 'on origin'}${each.commit === task.head ? '' : ', which has moved since the night'}`,
    ),
    ...(existsSync(worktree.dir) ? [`Delete ${worktree.dir}${unsaved}`] : []),
    ...stacked.map((child) => `Stacked on it, and kept with its commits: ${nameOf(child)} ${child.task.pr ?? ''}`),
  ];
  await user.confirm(plan, `Undo task ${number}, ${task.title}?`);

  if (github) {
    // GitHub closes a PR whose base is deleted.
    const children = all.filter(({ state, base }) => state === 'open' && base === branch);
    for (const child of children) await retarget(github, child.number, record.setup.base.branch);
    for (const pull of open) await closePull(github, pull.number);
  }
  for (const each of pushed) await deleteOnOrigin(profile, each);
  await removeWorktree(worktree, { withBranch: true });
  await recordUndone(profile, held, stacked);
  const named = stacked.map(({ task: { number, slug } }) => ({ number, slug }));
  return { task: number, closed: open.map(({ url }) => url), deleted, stacked: named };
}

async function pushedBranches(profile: Profile, asked: boolean, names: string[]): Promise<Undone['deleted']> {
  if (!asked) return [];
  const origin = await originBranches(profile, 20_000);
  if ('failure' in origin) throw new Refusal(`Origin did not answer: ${origin.failure}`, 'Check: git fetch origin');
  // So that what is deleted there can be brought back from here.
  await fetchBranches(profile, ['nightshift/*'], 300_000);
  return [...origin.commits]
    .filter(([branch]) => names.includes(branch) && branch.startsWith('nightshift/'))
    .map(([branch, commit]) => ({ branch, where: 'origin', commit }));
}

async function isInBase(profile: Profile, { task, record }: Held): Promise<boolean> {
  if (!task.head || task.head === task.baseCommit) return false;
  const refs = ['heads', 'remotes/origin'].map((place) => `refs/${place}/${record.setup.base.branch}`);
  return (await Promise.all(refs.map((ref) => isAncestor(profile, task.head ?? '', ref)))).includes(true);
}

async function findStacked(profile: Profile, parent: Held, records: NightRecord[]): Promise<Held[]> {
  const others = allHeld(records).filter(({ task }) => !task.settled);
  const present = new Set(
    await existingCommits(
      profile,
      others.map(({ task }) => task.head),
    ),
  );
  const floor = await existingCommits(profile, [parent.task.baseCommit]);
  const stacked: Held[] = [];
  for (const held of others) {
    const { head = '' } = held.task;
    if (present.has(head) && (await stackedOn(profile, held, head, [parent], floor)).length > 0) stacked.push(held);
  }
  return stacked;
}

// Only if it is still at the commit that the user was shown.
async function deleteOnOrigin(profile: Profile, { branch, commit }: Undone['deleted'][number]): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const args = [
    '-c',
    'remote.origin.mirror=false',
    'push',
    '--no-follow-tags',
    `--force-with-lease=${ref}:${commit}`,
    'origin',
    `:${ref}`,
  ];
  const { exitCode, stderr } = await unattendedGit(profile, args, 120_000);
  if (exitCode !== 0)
    throw new Refusal(`${branch} was not deleted on origin: ${complaint(stderr)}`, 'Put that right, and run it again.');
}

async function recordUndone(profile: Profile, held: Held, stacked: Held[]): Promise<void> {
  const task = held.task.number;
  await amend(
    profile,
    held,
    {
      type: 'task',
      task,
      set: {
        status: 'skipped',
        note: 'Undone',
        pushed: false,
        worktree: null,
        reviewsPending: false,
        pendingReview: null,
      },
    },
    { type: 'settled', task, as: 'closed' },
    { type: 'note', task, text: 'Undone' },
  );
  for (const child of stacked) {
    const { number, slug } = child.task;
    const why = `Its branch holds the work of ${nameOf(held)}, which was undone.`;
    const { rehearsal } = child.record;
    rehearsal?.dropped.push({ task: number, why });
    await amend(
      profile,
      child,
      { type: 'needsYou', task: number, text: `${why} To drop it too: \`nightshift undo ${slug}\`` },
      ...(rehearsal ? [{ type: 'night', set: { rehearsal } } as const] : []),
    );
  }
}
