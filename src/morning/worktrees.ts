import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskRecord } from '../domain/record.js';
import { branchOf } from '../domain/task.js';
import { git } from '../git/run.js';
import type { Worktree } from '../git/worktree.js';
import type { Profile } from '../home/profile.js';

export const worktreeOf = (profile: Profile, { slug }: Pick<TaskRecord, 'slug'>): Worktree => ({
  repo: profile,
  dir: join(profile.worktrees, slug),
  branch: branchOf(slug),
  foreign: [],
});

/** Whether it has edits or new files that no commit holds. Ignored files do not count. */
export async function hasChanges({ repo, dir }: Worktree): Promise<boolean> {
  if (!existsSync(join(dir, '.git'))) return false;
  return (
    (await git(repo, ['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=dirty'], {
      cwd: dir,
    })) !== ''
  );
}

export interface Checkout {
  dir: string;
  head: string;
  branch?: string;
  locked: boolean;
}

/** Every checkout of the repository, the user's own too. */
export async function listWorktrees(profile: Profile): Promise<Checkout[]> {
  const listing = await git(profile, ['worktree', 'list', '--porcelain', '-z']);
  return listing
    .split('\0\0')
    .filter(Boolean)
    .map((block) => {
      const fields = block.split('\0');
      const field = (name: string) => fields.find((each) => each.startsWith(name))?.slice(name.length);
      return {
        dir: field('worktree ') ?? '',
        head: field('HEAD ') ?? '',
        branch: field('branch refs/heads/'),
        locked: field('locked') !== undefined,
      };
    });
}
