import { git, type Repo } from './run.js';

/** The whole patch between two commits, for reading. As plumbing, it ignores the user's diff settings and drivers. */
export const taskDiff = (repo: Repo, base: string, head: string): Promise<string> =>
  git(repo, ['diff-tree', '-r', '-p', '-M', '--no-ext-diff', '--no-textconv', '--end-of-options', base, head, '--'], {
    timeout: 20_000,
  });

/** The patch between two commits for some paths, with no diff driver of the project's. */
export const diffOfPaths = (repo: Repo, base: string, head: string, paths: string[]): Promise<string> =>
  git(repo, [
    '--literal-pathspecs',
    'diff',
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
    base,
    head,
    '--',
    ...paths,
  ]);
