import { scratchCommit } from './commit.js';
import { askGit, type Repo, tryGit } from './run.js';

export interface Merged {
  tree: string;
  conflicts: string[];
}

/**
 * The merge of two commits, with no checkout. Where it conflicts, the tree holds git's markers. `squashed` are commits
 * whose changes `theirs` holds without their history, as after a squash or a rebase.
 */
export async function mergeTrees(repo: Repo, ours: string, theirs: string, squashed: string[] = []): Promise<Merged> {
  const other = squashed.length > 0 ? await scratchCommit(repo, `${theirs}^{tree}`, [theirs, ...squashed]) : theirs;
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, other];
  const { exitCode, stdout, stderr } = await tryGit(repo, args);
  const [tree, ...conflicts] = stdout.split('\0').filter(Boolean);
  // A bad ref exits with 1 too, but prints no tree.
  if (!tree || exitCode === undefined || exitCode > 1) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  return { tree, conflicts: exitCode === 1 && conflicts.length === 0 ? ['a renamed folder'] : conflicts };
}

/** The latest commits that both have. Histories that share none give none. */
export async function mergeBases(repo: Repo, a: string, b: string): Promise<string[]> {
  return (await askGit(repo, ['merge-base', '--all', a, b]))?.split('\n') ?? [];
}
