import type { Base, NightRecord } from '../domain/record.js';
import { basesOf } from '../domain/record.js';
import { shellWord } from '../domain/shell-word.js';
import type { Published } from '../domain/takeover.js';
import { type Verdict, warn } from '../domain/verdict.js';
import { fetchedBranches } from '../git/branches.js';
import type { Repo } from '../git/run.js';
import { heldBy, withdrawnCommits } from '../git/withdrawn.js';

/** Finds the withdrawn commits that a commit of an earlier task holds, apart from the work of its own stack. */
export type FindWithdrawn = (branch: string, commit: string) => Promise<string[]>;

export async function withdrawnFinder(
  repo: Repo,
  base: Base,
  records: NightRecord[],
  published: Published[],
): Promise<FindWithdrawn> {
  const found = published.flatMap(({ startedFrom }) => startedFrom ?? []);
  const withdrawn = await withdrawnCommits(repo, base.branch, [...basesOf(records, base.branch), ...found]);
  const byBranch = new Map(published.map((each) => [each.task.branch, each]));
  return (branch, commit) => {
    const stack = new Set([branch]);
    for (const name of stack) for (const below of byBranch.get(name)?.below ?? []) stack.add(below);
    const keys = [...stack].flatMap((name) => byBranch.get(name)?.task.key ?? []);
    return heldBy(repo, commit, withdrawn, keys);
  };
}

const MAX_NAMED = 20;

/** Whoever takes a commit off the base wants it gone, so they hear of the nights' other branches that keep it on origin. */
export async function probeOriginsBranches(
  repo: Repo,
  base: Base,
  find: FindWithdrawn,
  moving: Set<string | undefined>,
): Promise<Verdict[]> {
  const holding: string[] = [];
  for (const [branch, commit] of (await fetchedBranches(repo)).commits) {
    if (branch.startsWith('nightshift/') && !moving.has(branch) && (await find(branch, commit)).length > 0)
      holding.push(branch);
  }
  if (holding.length === 0) return [];
  const named = holding.slice(0, MAX_NAMED);
  const more = holding.length > named.length ? ` and ${holding.length - named.length} more` : '';
  const text = `On origin, commits that were taken off ${base.branch} are still in ${named.join(', ')}${more}.`;
  return [warn(text, `If their work is not needed, run: git push origin --delete ${named.map(shellWord).join(' ')}`)];
}
