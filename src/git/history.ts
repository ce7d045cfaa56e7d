import { scratchCommit } from './commit.js';
import { type Merge, mergeBases, mergeTrees } from './merge.js';
import { git, type Repo } from './run.js';

/** Those of the ids that this clone has. */
export async function existingCommits(repo: Repo, ids: (string | undefined)[]): Promise<string[]> {
  const input = [...new Set(ids)].map((id) => (id ? `${id}\n` : '')).join('');
  if (!input) return [];
  const found = await git(repo, ['cat-file', '--batch-check=%(objectname)'], { input });
  return found.split('\n').filter((line) => /^[0-9a-f]+$/.test(line));
}

/** The commits of `head` that none of `others` has. */
export const commitsBeyond = (repo: Repo, head: string, others: string[]): Promise<string[]> =>
  listCommits(repo, [head], others);

/** The commits of any of `heads` that none of `others` has, newest first. */
export async function listCommits(repo: Repo, heads: string[], others: string[]): Promise<string[]> {
  if (heads.length === 0) return [];
  const input = [...heads, ...others.map((other) => `^${other}`), ''].join('\n');
  return (await git(repo, ['rev-list', '--topo-order', '--stdin'], { input })).split('\n').filter(Boolean);
}

/** A commit and its first parents, newest first. */
export async function lineage(repo: Repo, commit: string, count: number): Promise<string[]> {
  return (await git(repo, ['rev-list', '--first-parent', `--max-count=${count}`, commit, '--']))
    .split('\n')
    .filter(Boolean);
}

/** The messages of the commits beyond `others`, oldest first and without the merges'. */
export const messagesBeyond = async (repo: Repo, head: string, others: string[]): Promise<string[]> =>
  (await walk(repo, ['log', '-z', '--reverse', '--no-merges', '--no-show-signature', '--format=%B'], head, others))
    .split('\0')
    .filter(Boolean);

/** Whether one of those commits is a merge with edits of its own, which a rebase would drop. */
export async function hasEditedMerge(repo: Repo, head: string, others: string[]): Promise<boolean> {
  const args = ['log', '--merges', '--remerge-diff', '--no-show-signature', '--name-only', '--format='];
  return (await walk(repo, args, head, others)).trim() !== '';
}

const walk = (repo: Repo, args: string[], head: string, others: string[]): Promise<string> =>
  git(repo, [...args, '--stdin'], { input: [head, ...others.map((other) => `^${other}`), ''].join('\n') });

/**
 * The commit that a branch's own changes are measured from, after someone else may have merged into it or rebased it.
 * `below` is what it may be built on: its recorded base, its parents, and last the default branch. The result holds as
 * much of each as the branch does, and is absent when the branch shares no history with any.
 */
export async function ownBase(
  repo: Repo,
  head: string,
  below: (string | undefined)[],
  merge: Merge = (ours, theirs) => mergeTrees(repo, ours, theirs),
): Promise<string | undefined> {
  const forks = await Promise.all((await existingCommits(repo, below)).map((commit) => mergeBases(repo, head, commit)));
  const all = [...new Set(forks.flat())];
  if (all.length <= 1) return all[0];
  const independent = (await git(repo, ['merge-base', '--independent', ...all])).split('\n');
  const [first = '', ...others] = all.filter((fork) => independent.includes(fork));
  let base = first;
  for (const fork of others) {
    const { tree, conflicts } = await merge(base, fork);
    base = await scratchCommit(repo, conflicts.length > 0 ? `${fork}^{tree}` : tree, [base, fork]);
  }
  return base;
}
