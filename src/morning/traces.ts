import { existsSync } from 'node:fs';
import type { NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { localBranches, originBranches } from '../git/branches.js';
import { existingCommits } from '../git/history.js';
import { fetchBranches } from '../git/remote.js';
import { isAncestor } from '../git/run.js';
import type { Worktree } from '../git/worktree.js';
import type { GitHub } from '../github/connect.js';
import { listNightPulls, type NightPull } from '../github/pulls.js';
import type { Profile } from '../home/profile.js';
import { hasCommits } from '../report/words.js';
import { allHeld, type Held, nameOf } from './held.js';
import { stackedOn } from './stack.js';
import { hasChanges, listWorktrees, worktreeOf } from './worktrees.js';

export interface Tip {
  branch: string;
  where: 'origin' | 'here';
  commit: string;
}

/** All that is left of a task, and what builds on it. */
export interface Traces {
  /** Its open PRs, and the open ones that target its branch. */
  pulls: NightPull[];
  children: NightPull[];
  tips: Tip[];
  worktree: Worktree;
  stacked: Held[];
}

/** Finds what `undo` would remove, or refuses a task that cannot be undone. */
export async function findTraces(
  profile: Profile,
  github: GitHub | undefined,
  held: Held,
  records: NightRecord[],
): Promise<Traces> {
  const { task } = held;
  const { branch } = task;
  if (!branch) throw new Refusal(`There is nothing to undo: ${nameOf(held)} has no branch.`);
  if (task.pr && !github)
    throw new Refusal(`${task.pr} cannot be closed, as GitHub cannot be used.`, 'See why: nightshift doctor');
  const all = github ? await listNightPulls(github) : [];
  const own = all.filter((pull) => pull.url === task.pr || (pull.branch === branch && pull.state === 'open'));
  if (task.settled === 'merged' || own.some(({ state }) => state === 'merged') || (await isInBase(profile, held)))
    throw new Refusal(`The work of ${nameOf(held)} has merged.`, 'Take it back with git revert.');
  const worktree = worktreeOf(profile, task);
  const elsewhere = (await listWorktrees(profile)).find((each) => each.branch === branch && each.dir !== worktree.dir);
  if (elsewhere)
    throw new Refusal(`${branch} is checked out in ${elsewhere.dir}.`, 'Switch that checkout to another branch.');

  const names = [branch, ...own.map((pull) => pull.branch)];
  const pushed = task.pushed || own.length > 0 ? await tipsOnOrigin(profile, names) : [];
  const commit = (await localBranches(profile)).commits.get(branch);
  return {
    pulls: own.filter(({ state }) => state === 'open'),
    children: all.filter(({ state, base }) => state === 'open' && base === branch),
    tips: commit ? [...pushed, { branch, where: 'here', commit }] : pushed,
    worktree,
    stacked: await findStacked(profile, held, records),
  };
}

export async function describeTraces({ task }: Held, { pulls, tips, worktree, stacked }: Traces): Promise<string[]> {
  const unsaved = (await hasChanges(worktree)) ? ', with its uncommitted changes' : '';
  const moved = ({ commit }: Tip): string => (commit === task.head ? '' : ', which has moved since the night');
  return [
    ...pulls.map(({ url }) => `Close ${url}`),
    ...tips.map((tip) => `Delete ${tip.branch} ${tip.where === 'here' ? 'here' : 'on origin'}${moved(tip)}`),
    ...(existsSync(worktree.dir) ? [`Delete ${worktree.dir}${unsaved}`] : []),
    ...stacked.map((child) => `Stacked on it, and kept with its commits: ${nameOf(child)} ${child.task.pr ?? ''}`),
  ];
}

async function tipsOnOrigin(profile: Profile, names: string[]): Promise<Tip[]> {
  const origin = await originBranches(profile, 20_000);
  if ('failure' in origin) throw new Refusal(`Origin did not answer: ${origin.failure}`, 'Check: git fetch origin');
  // So that what is deleted there can be brought back from here.
  await fetchBranches(profile, ['nightshift/*'], 300_000);
  return [...origin.commits]
    .filter(([branch]) => names.includes(branch) && branch.startsWith('nightshift/'))
    .map(([branch, commit]) => ({ branch, where: 'origin', commit }));
}

async function isInBase(profile: Profile, { task, record }: Held): Promise<boolean> {
  if (!hasCommits(task)) return false;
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
