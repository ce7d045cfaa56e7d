import { scratchCommit } from './commit.js';
import { askGit, type Repo, tryGit } from './run.js';

export interface Merged {
  tree: string;
  conflicts: string[];
  /** The files in which a package manager settled git's conflicts, or why it did not. */
  relocked?: string[];
  notRelocked?: string;
}

/** A file that conflicts, with its blob on each side that has it. */
export interface Conflict {
  path: string;
  base?: string;
  ours?: string;
  theirs?: string;
}

export type Merge = (ours: string, theirs: string, squashed?: string[]) => Promise<Merged>;

/**
 * The merge of two commits, with no checkout. Where it conflicts, the tree holds git's markers. `squashed` are commits
 * whose changes `theirs` holds without their history, as after a squash or a rebase.
 */
export async function mergeTrees(
  repo: Repo,
  ours: string,
  theirs: string,
  squashed: string[] = [],
): Promise<Merged & { files: Conflict[] }> {
  const other = squashed.length > 0 ? await scratchCommit(repo, `${theirs}^{tree}`, [theirs, ...squashed]) : theirs;
  const args = ['merge-tree', '--write-tree', '--no-messages', '-z', ours, other];
  const { exitCode, stdout, stderr } = await tryGit(repo, args);
  const [tree, ...stages] = stdout.split('\0').filter(Boolean);
  // A bad ref exits with 1 too, but prints no tree.
  if (!tree || exitCode === undefined || exitCode > 1) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  const files = conflictsIn(stages);
  const conflicts = exitCode === 1 && files.length === 0 ? ['a renamed folder'] : files.map(({ path }) => path);
  return { tree, conflicts, files };
}

/** Each line is `mode blob stage`, a tab and the path. */
function conflictsIn(stages: string[]): Conflict[] {
  const files = new Map<string, Conflict>();
  for (const line of stages) {
    const tab = line.indexOf('\t');
    const [path, [, blob, stage]] = [line.slice(tab + 1), line.slice(0, tab).split(' ')];
    files.set(path, { ...files.get(path), path, [stage === '1' ? 'base' : stage === '2' ? 'ours' : 'theirs']: blob });
  }
  return [...files.values()];
}

/** The latest commits that both have. Histories that share none give none. */
export async function mergeBases(repo: Repo, a: string, b: string): Promise<string[]> {
  return (await askGit(repo, ['merge-base', '--all', a, b]))?.split('\n') ?? [];
}
