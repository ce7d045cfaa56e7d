import { git, type Repo } from './run.js';

/** The whole patch between two commits, for reading. As plumbing, it ignores the user's diff settings and drivers. */
export const taskDiff = (repo: Repo, base: string, head: string): Promise<string> =>
  git(repo, ['diff-tree', '-r', '-p', '-M', '--no-ext-diff', '--no-textconv', '--end-of-options', base, head, '--'], {
    timeout: 20_000,
  });
