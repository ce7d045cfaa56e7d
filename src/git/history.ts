import { git, type Repo } from './run.js';

/** Those of the ids that this clone has. */
export async function existingCommits(repo: Repo, ids: (string | undefined)[]): Promise<string[]> {
  const input = [...new Set(ids)].map((id) => (id ? `${id}\n` : '')).join('');
  const found = await git(repo, ['cat-file', '--batch-check=%(objectname)'], { input });
  return found.split('\n').filter((line) => /^[0-9a-f]+$/.test(line));
}

/** The commits of `head` that none of `others` has. */
export async function commitsBeyond(repo: Repo, head: string, others: string[]): Promise<string[]> {
  return (await walk(repo, ['rev-list'], head, others)).split('\n').filter(Boolean);
}

/** Their messages, oldest first and without the merges', as a squash keeps them. */
export const messagesBeyond = (repo: Repo, head: string, others: string[]): Promise<string> =>
  walk(repo, ['log', '--reverse', '--no-merges', '--no-show-signature', '--format=* %B'], head, others);

/** Whether one of those commits is a merge with edits of its own, which a rebase would drop. */
export async function hasEditedMerge(repo: Repo, head: string, others: string[]): Promise<boolean> {
  const args = ['log', '--merges', '--remerge-diff', '--no-show-signature', '--name-only', '--format='];
  return (await walk(repo, args, head, others)).trim() !== '';
}

const walk = (repo: Repo, args: string[], head: string, others: string[]): Promise<string> =>
  git(repo, [...args, '--stdin'], { input: [head, ...others.map((other) => `^${other}`), ''].join('\n') });
