import type { Profile } from '../home/profile.js';
import { filesAt } from './diff.js';
import { fieldsOf } from './disk.js';
import { foreignIn } from './prepared.js';
import { readFolder } from './read-folder.js';
import { gitIn } from './settings.js';
import { folderOf } from './worktree-folder.js';

/** The paths at which a snapshot of a worktree differs from `base`. It takes no new files from those in `except`. */
export async function editedSince(repo: Profile, dir: string, base: string, except: string[]): Promise<string[]> {
  const folder = await folderOf({ repo, dir });
  const { tree } = await readFolder(folder, await foreignIn(folder, except));
  return fieldsOf(await gitIn(folder, ['diff-tree', '-r', '-z', '--name-only', '--ignore-submodules=all', base, tree]));
}

/** Puts files of a worktree back as `base` has them, or removes them where it has none. The index is left alone. */
export async function undoEdits(repo: Profile, dir: string, base: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const [known, folder] = await Promise.all([filesAt(repo, base), folderOf({ repo, dir })]);
  const [old, fresh] = [paths.filter((path) => known.has(path)), paths.filter((path) => !known.has(path))];
  const env = { GIT_LITERAL_PATHSPECS: '1' };
  const restore = ['restore', '--worktree', `--source=${base}`, '--pathspec-from-file=-', '--pathspec-file-nul'];
  if (old.length > 0) await gitIn(folder, restore, { env, input: old.join('\0') });
  if (fresh.length > 0) await gitIn(folder, ['clean', '-qfx', '--', ...fresh], { env });
}
