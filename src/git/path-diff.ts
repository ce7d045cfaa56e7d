import { git, type Repo } from './run.js';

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
