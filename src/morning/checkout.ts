import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { countAhead, fetchedBranches, localBranches } from '../git/branches.js';
import { existingCommits } from '../git/history.js';
import { git, isAncestor } from '../git/run.js';
import { complaint, unattendedGit } from '../git/unattended.js';
import { ifExists } from '../home/files.js';
import { uninterrupted } from '../jobs/interrupt.js';
import { mergingPackages } from '../packages/merge.js';
import { mergeCommit, squashCommit } from './commits.js';
import { nameOf } from './held.js';
import { type Entry, type Landing, type LandRequest, setTip, type Venue } from './landing.js';
import { chooseLocalBase } from './local-base.js';
import { isReady } from './rehearsal.js';
import { divergedRefusal, fetchTips, laterTip } from './tips.js';
import { listWorktrees } from './worktrees.js';

const MERGE_MS = 3_600_000;

/** Merges in the user's checkout, which must be clean and on the default branch. Nothing is pushed. */
export function inCheckout(landing: Landing, { method = 'merge', offline }: LandRequest): Venue {
  if (method === 'rebase')
    throw new Refusal('Without PRs, tasks are merged or squashed.', 'Use --method merge or squash.');
  const { profile, branch } = landing;

  async function look(): Promise<void> {
    const isLast = landing.queue.length === 0;
    if (!isLast && !offline) await fetchOrigin(landing);
    const [local, fetched] = await Promise.all([localBranches(profile), fetchedBranches(profile)]);
    const here = local.commits.get(branch);
    if (!isLast) await assertReady(landing, local.head);
    if (!here) throw new Refusal(`${branch} has no commit here.`, `Run: git pull origin ${shellWord(branch)}`);
    landing.base = here;
    if (isLast) return;
    const origin = fetched.commits.get(branch);
    const bases = origin ? [here, origin] : [here];
    for (const entry of landing.queue) {
      const own = entry.task.branch ?? '';
      const tips = { branch: own, here: local.commits.get(own), origin: fetched.commits.get(own) };
      const tip = tips.here || tips.origin ? await laterTip(profile, tips, entry.task) : await headIn(bases, entry);
      if (!tip) throw divergedRefusal(tips, entry.task);
      setTip(entry, tip);
    }
    landing.base = await chooseLocalBase(landing, here, origin);
    landing.behind = await countAhead(profile, landing.base, here);
  }

  // A branch that was merged and then deleted.
  async function headIn(bases: string[], entry: Entry): Promise<string> {
    const [head] = await existingCommits(profile, [entry.task.head]);
    for (const base of bases) if (head && (await isAncestor(profile, head, base))) return head;
    throw new Refusal(`The branch of ${nameOf(entry)} is gone.`, `Run: nightshift undo ${entry.task.slug}`);
  }

  async function mergeNext(entry: Entry): Promise<string> {
    // The question and the checks take a while, and the user or a teammate may have gone on working.
    if (!(await isReady(landing, venue))) return mergeNext(entry);
    const { base } = landing;
    const { tree } = await mergingPackages(profile, 'land')(entry.head, base, landing.merged);
    const commit = await (method === 'squash'
      ? squashCommit(landing, entry, tree)
      : mergeCommit(landing, tree, [base, entry.head], `Merge branch '${entry.task.branch}'`));
    await assertReady(landing, (await localBranches(profile)).head);
    await uninterrupted(() => fastForward(landing, entry, commit));
    return tree;
  }

  const venue = { how: `in this checkout${method === 'squash' ? ', squashed' : ''}`, look, mergeNext };
  return venue;
}

async function fetchOrigin({ profile, branch }: Landing): Promise<void> {
  const failure = await fetchTips(profile, branch);
  if (failure)
    throw new Refusal(
      `${failure}\nIt may have newer commits on ${branch} or on a task's branch.`,
      'Check: git fetch origin\nTo land what is here all the same, add --offline.',
    );
}

/** What git keeps while one of its commands is under way. */
const UNDER_WAY = [
  ['rebase-apply/applying', 'git am', 'git am --abort'],
  ['rebase-apply', 'a rebase', 'git rebase --abort'],
  ['rebase-merge', 'a rebase', 'git rebase --abort'],
  ['MERGE_HEAD', 'a merge', 'git merge --abort'],
  ['CHERRY_PICK_HEAD', 'a cherry-pick', 'git cherry-pick --abort'],
  ['REVERT_HEAD', 'a revert', 'git revert --abort'],
  ['sequencer', 'a series of cherry-picks or reverts', 'git cherry-pick --quit'],
  ['BISECT_START', 'a bisection', 'git bisect reset'],
] as const;

async function assertReady({ profile, branch }: Landing, current: string | undefined): Promise<void> {
  const adminDir = await git(profile, ['rev-parse', '--absolute-git-dir']);
  for (const [file, what, end] of UNDER_WAY)
    if (await ifExists(lstat(join(adminDir, file))))
      throw new Refusal(`The checkout is in the middle of ${what}.`, `Finish it, or run: ${end}`);
  const checkouts = (await listWorktrees(profile)).filter((each) => each.branch === branch);
  const other = checkouts.find(({ dir }) => dir !== profile.repo);
  if (current !== branch)
    throw new Refusal(
      `The checkout is not on ${branch}.`,
      other ? `Run this in ${other.dir}, which is.` : `Run: git switch ${shellWord(branch)}`,
    );
  if (other && checkouts.length > 1)
    throw new Refusal(
      `${branch} is also checked out in ${other.dir}, whose files would not follow it.`,
      `Run: git -C ${shellWord(other.dir)} switch --detach`,
    );
  if (await git(profile, ['status', '--porcelain', '--untracked-files=no']))
    throw new Refusal('The checkout has uncommitted changes.', 'Commit or stash them.');
}

// In a session of its own, since a Ctrl-C would stop git with half of the files written.
async function fastForward({ profile, branch }: Landing, entry: Entry, commit: string): Promise<void> {
  const args = [
    // The user's options or strategy could make this a merge of another kind.
    ...[`--config-env=branch.${branch}.mergeOptions=NO_OPTIONS`, 'merge', '--strategy=ort', '--ff-only'],
    ...['--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures', '--no-stat', commit],
  ];
  const { exitCode, stderr } = await unattendedGit(profile, args, MERGE_MS, { NO_OPTIONS: '--no-squash' });
  if (exitCode !== 0)
    throw new Refusal(`Git did not merge ${nameOf(entry)}: ${complaint(stderr)}`, 'Put that right, and run it again.');
}
