import { join } from 'node:path';
import type { TaskRecord } from '../domain/record.js';
import { branchOf } from '../domain/task.js';
import { git } from '../git/run.js';
import { takeStock } from '../git/unsaved.js';
import type { Worktree } from '../git/worktree.js';
import { isAnothers } from '../git/worktree-folder.js';
import type { Profile } from '../home/profile.js';

export const worktreeOf = (profile: Profile, { slug }: Pick<TaskRecord, 'slug'>): Worktree => ({
  repo: profile,
  dir: join(profile.worktrees, slug),
  branch: branchOf(slug),
  foreign: [],
});

/** What would be lost with it, by the night's own rule: all that no commit holds, but for what tools and agents ignore. */
export async function unsavedIn(worktree: Worktree): Promise<string[]> {
  const { unsaved, ignored } = await takeStock(worktree, 'HEAD');
  return [...unsaved, ...ignored.filter(({ byAgent }) => !byAgent).map(({ path }) => path)];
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
  const listed = listing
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
  const foreign = await Promise.all(listed.map(({ dir }) => isAnothers(profile, dir)));
  return listed.filter((_, at) => !foreign[at]);
}
