import { filesAt } from './diff.js';
import { git, type Repo } from './run.js';

/** The paths at which a worktree differs from `base`, apart from ignored files and those in `except`. */
export async function editedSince(repo: Repo, dir: string, base: string, except: string[]): Promise<string[]> {
  const paths = ['--', '.', ...except.map((path) => `:(exclude,literal)${path}`)];
  const diff = ['diff', '-z', '--name-only', '--no-renames', '--no-ext-diff', '--ignore-submodules=all', base];
  const listings = await Promise.all(
    [diff, ['ls-files', '-z', '--others', '--exclude-standard']].map((args) =>
      git(repo, [...args, ...paths], { cwd: dir }),
    ),
  );
  return [...new Set(listings.join('').split('\0').filter(Boolean))];
}

/** Puts files of a worktree back as `base` has them, or removes them where it has none. The index is left alone. */
export async function undoEdits(repo: Repo, dir: string, base: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const known = await filesAt(repo, base);
  const [old, fresh] = [paths.filter((path) => known.has(path)), paths.filter((path) => !known.has(path))];
  const options = { cwd: dir, env: { GIT_LITERAL_PATHSPECS: '1' } };
  const restore = ['restore', '--worktree', `--source=${base}`, '--pathspec-from-file=-', '--pathspec-file-nul'];
  if (old.length > 0) await git(repo, restore, { ...options, input: old.join('\0') });
  if (fresh.length > 0) await git(repo, ['clean', '-qf', '--', ...fresh], options);
}
