import { scratchCommit, treeOf } from './commit.js';
import type { Merge, Merged } from './merge.js';
import { git, type Repo } from './run.js';

/** Heads merged one after another onto a base. */
export interface Series {
  /** The tree after each number of heads, from none. It ends early where the next head conflicts. */
  trees: string[];
  /** The files in which a package manager settled conflicts. */
  relocked: string[];
  /** The merge of one head onto the first `count` heads only. */
  onto(count: number, head: string): Promise<Merged>;
}

/**
 * Each merge is given only the commits where its head leaves what is merged already. With the whole scratch history
 * behind it, git would walk all of that for every merge base. All commits are full ids.
 */
export async function mergeSeries(
  repo: Repo,
  merge: Merge,
  base: string,
  heads: string[],
  squashed: string[] = [],
): Promise<Series> {
  const input = [...heads, ...[base, ...squashed].map((commit) => `^${commit}`), ''].join('\n');
  const rows = (await git(repo, ['rev-list', '--parents', '--stdin'], { input })).split('\n');
  const parentsOf = new Map(rows.map((row) => row.split(' ')).map(([commit, ...parents]) => [commit, parents]));
  const mergedAt = new Map<string, number>();
  const trees = [await treeOf(repo, base)];

  const split = (count: number, head: string) => {
    const [seen, own, held] = [new Set([head]), [] as string[], [] as string[]];
    for (const commit of seen) {
      const parents = (mergedAt.get(commit) ?? Infinity) > count ? parentsOf.get(commit) : undefined;
      (parents ? own : held).push(commit);
      for (const parent of parents ?? []) seen.add(parent);
    }
    return { own, held };
  };
  const onto = async (count: number, head: string): Promise<Merged> =>
    merge(await scratchCommit(repo, trees[count] ?? '', split(count, head).held), head);

  const relocked: string[] = [];
  for (const [count, head] of heads.entries()) {
    const { tree, conflicts, relocked: files = [] } = await onto(count, head);
    if (conflicts.length > 0) break;
    trees.push(tree);
    relocked.push(...files);
    for (const commit of split(count, head).own) mergedAt.set(commit, count + 1);
  }
  return { trees, relocked: [...new Set(relocked)], onto };
}
