import { git, type Repo } from './run.js';

// Fixed, so that the same content is always the same commit. The date is later than any real one, since git looks for
// a merge base newest first, and would walk all history down to an old date.
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Nightshift'],
    [`GIT_${role}_EMAIL`, 'nightshift@localhost'],
    [`GIT_${role}_DATE`, '2099-01-01T00:00:00Z'],
  ]),
);

/** A commit that is only merged or checked, and never joins a branch. */
export function scratchCommit(repo: Repo, tree: string, parents: string[]): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), '-m', 'Scratch', tree];
  return git(repo, args, { env: IDENTITY });
}
