import { Refusal } from '../domain/refusal.js';
import { fetchedBranches, localBranches } from '../git/branches.js';
import { mergeTrees } from '../git/merge.js';
import { git, isAncestor, tryGit } from '../git/run.js';
import { complaint } from '../git/unattended.js';
import type { Method } from '../github/merge-rules.js';
import { mergeCommit, squashCommit } from './commits.js';
import { nameOf } from './held.js';
import type { Entry, Landing, Venue } from './landing.js';
import { ensureRehearsed } from './rehearsal.js';

/** Merges in the user's checkout, which must be clean and on the default branch. Nothing is pushed. */
export function inCheckout(landing: Landing, method: Method = 'merge'): Venue {
  if (method === 'rebase')
    throw new Refusal('Without PRs, tasks are merged or squashed.', 'Use --method merge or squash.');
  const { profile, branch } = landing;

  async function look(): Promise<void> {
    const [local, fetched, changes] = await Promise.all([
      localBranches(profile),
      fetchedBranches(profile),
      git(profile, ['status', '--porcelain', '--untracked-files=no']),
    ]);
    if (local.head !== branch) throw new Refusal(`The checkout is not on ${branch}.`, `Run: git switch ${branch}`);
    if (changes) throw new Refusal('The checkout has uncommitted changes.', 'Commit or stash them.');
    landing.base = local.commits.get(branch) ?? '';
    for (const entry of landing.queue) {
      const { branch: own = '', head } = entry.task;
      const tip = local.commits.get(own) ?? fetched.commits.get(own);
      entry.head = tip ?? (head && (await isAncestor(profile, head, landing.base)) ? head : '');
      if (!entry.head)
        throw new Refusal(`The branch of ${nameOf(entry)} is gone.`, `Run: nightshift undo ${entry.task.slug}`);
    }
  }

  async function mergeNext(entry: Entry): Promise<string> {
    await look();
    await ensureRehearsed(landing);
    const { base } = landing;
    const { tree } = await mergeTrees(profile, entry.head, base, landing.merged);
    const commit = await (method === 'squash'
      ? squashCommit(landing, entry, tree)
      : mergeCommit(landing, tree, [base, entry.head], `Merge branch '${entry.task.branch}'`));
    // The checks take a while, and the user may have gone on working.
    await look();
    if (landing.base !== base) return mergeNext(entry);
    const args = [
      'merge',
      '--ff-only',
      '--no-autostash',
      '--no-overwrite-ignore',
      '--no-verify-signatures',
      '--no-squash',
      commit,
    ];
    const { exitCode, stderr } = await tryGit(profile, args);
    if (exitCode !== 0)
      throw new Refusal(
        `Git did not merge ${nameOf(entry)}: ${complaint(stderr)}`,
        'Put that right, and run it again.',
      );
    return tree;
  }

  return { how: `in this checkout${method === 'squash' ? ', squashed' : ''}`, look, mergeNext };
}
