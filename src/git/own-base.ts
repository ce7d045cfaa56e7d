import { existingCommits } from './history.js';
import { mergeBases, mergeTrees } from './merge.js';
import { git, type Repo } from './run.js';
import { scratchCommit } from './scratch.js';

/**
 * The commit that a branch's own changes are measured from, after someone else may have merged into it or rebased it.
 * `below` is what it may be built on: its recorded base, its parents, and last the default branch. The result holds as
 * much of each as the branch does, and is absent when the branch shares no history with any.
 */
export async function ownBase(repo: Repo, head: string, below: (string | undefined)[]): Promise<string | undefined> {
  const forks = await Promise.all((await existingCommits(repo, below)).map((commit) => mergeBases(repo, head, commit)));
  const all = [...new Set(forks.flat())];
  if (all.length <= 1) return all[0];
  const independent = (await git(repo, ['merge-base', '--independent', ...all])).split('\n');
  const [first = '', ...others] = all.filter((fork) => independent.includes(fork));
  let base = first;
  for (const fork of others) {
    const { tree, conflicts } = await mergeTrees(repo, base, fork);
    base = await scratchCommit(repo, conflicts.length > 0 ? `${fork}^{tree}` : tree, [base, fork]);
  }
  return base;
}
