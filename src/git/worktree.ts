import { rm, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { namePaths } from '../domain/left-out.js';
import { Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { ifPresent, namesIn } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { remove, removeIfEmpty } from '../home/remove.js';
import { assertBranchFree } from './checked-out.js';
import { filesAt, GITLINK } from './diff.js';
import { AS_RECORDED, clearMarks, readIndex } from './index-file.js';
import { clearPackedRefsLock, clearStaleLock, entriesOf, unregister } from './leftovers.js';
import { askGit, git, type Repo, resolveCommit, withRepoLock } from './run.js';
import { type Folder, gitIn } from './settings.js';
import { snapshotWorktree } from './snapshot.js';
import { entryOf, folderOf, type Worktree } from './worktree-folder.js';

export type { Worktree };

const CHECK_OUT = ['read-tree', '-u', '--reset', '--no-sparse-checkout', '--no-recurse-submodules'];

/** The private ref that keeps a branch's last candidate. */
export const candidateRef = ({ branch }: Worktree): string => `refs/nightshift/candidates/${branch.split('/').at(-1)}`;

/** Makes the worktree unless it is there and whole, and says whether it did. The branch must exist. */
export async function ensureWorktree(worktree: Worktree): Promise<boolean> {
  const { repo, dir, branch } = worktree;
  const entry = await ownEntry(worktree);
  // Git writes the index last, so a worktree without one is half made.
  if (entry && (await ifPresent(join(entry, 'index')))) return false;
  await deleteWorktree(worktree);
  // In a copy of a repository, git takes the branch for checked out in the original's worktree. So we look, and force.
  await assertBranchFree(repo, branch, dir);
  // Git would give the new worktree the sparse patterns of the user's.
  const config = ['core.sparseCheckout=false'];
  const [, parent] = await Promise.all([
    withRepoLock(repo, () => git(repo, ['worktree', 'add', '--force', '--no-checkout', dir, branch], { config })),
    resolveCommit(repo, `${candidateRef(worktree)}^`),
  ]);
  // A deleted worktree's last candidate may hold work that is not on the branch yet.
  const ahead = parent !== undefined && parent === (await resolveCommit(repo, branch));
  await checkOutWorktree(repo, await folderOf(worktree), ahead ? candidateRef(worktree) : 'HEAD');
  if (ahead) await inIndex(worktree, ['read-tree', '--reset', 'HEAD']);
  return true;
}

/** Writes the files of a worktree that has none yet. */
export async function checkOutWorktree({ gitDir }: Profile, folder: Folder, commit: string): Promise<void> {
  // git-crypt looks for its keys in each worktree's own git folder.
  const keys = join(gitDir, 'git-crypt');
  if (await ifPresent(keys)) await symlink(relative(folder.gitDir, keys), join(folder.gitDir, 'git-crypt'));
  await gitIn(folder, [...CHECK_OUT, commit]);
}

export async function assertOnBranch({ repo, dir, branch }: Worktree): Promise<void> {
  if ((await askGit(repo, ['symbolic-ref', '--quiet', 'HEAD'], { cwd: dir })) !== `refs/heads/${branch}`)
    throw new Refusal(`The worktree ${dir} is no longer on ${branch}.`, 'Switch it back, or remove it.');
}

/** Points the branch and the index at a commit, and leaves the files as they are. */
export async function moveBranch(worktree: Worktree, commit: string): Promise<void> {
  await assertBranchFree(worktree.repo, worktree.branch, worktree.dir);
  await Promise.all([
    setRef(worktree.repo, `refs/heads/${worktree.branch}`, commit),
    inIndex(worktree, ['read-tree', '--reset', commit]),
  ]);
}

/** Replaces all that a snapshot would take with a commit or tree. What no snapshot takes stays as it is. */
export async function writeFiles(worktree: Worktree, treeish: string): Promise<void> {
  const { repo, dir } = worktree;
  const { tree, leftOut, submodules } = await snapshotWorktree(worktree);
  if (leftOut.length + submodules.length > 0) {
    const [old, next] = await Promise.all([filesAt(repo, tree), filesAt(repo, treeish)]);
    const staysSubmodule = (path: string): boolean => submodules.includes(path) && next.get(path)?.mode === GITLINK;
    const lost = leftOut
      .map(({ path }) => path)
      .filter((path) => (old.has(path) || next.has(path)) && !staysSubmodule(path));
    if (lost.length > 0)
      throw new Refusal(
        `${dir} has changes that no commit holds, and they would be overwritten: ${namePaths(lost)}.`,
        'Move them away, or undo them.',
      );
    // Git would leave their files behind, where they would pass for new work.
    for (const path of submodules.filter((each) => !staysSubmodule(each))) await remove(join(dir, path));
  }
  await inIndex(worktree, ['read-tree', '--reset', tree]);
  const folder = await folderOf(worktree);
  await clearMarks(folder, [...(await readIndex(folder))]);
  await inIndex(worktree, [...CHECK_OUT, treeish]);
}

interface Removal {
  withBranch: boolean;
  /** Takes out what is still of use, once the folder no longer counts as a worktree. */
  takeOut?(): Promise<void>;
}

/** Whatever it holds: ask `unsavedWork` first. */
export async function removeWorktree(worktree: Worktree, { withBranch, takeOut }: Removal): Promise<void> {
  const { repo, dir, branch } = worktree;
  if (withBranch) await assertBranchFree(repo, branch, dir);
  await ownEntry(worktree);
  await deleteWorktree(worktree, takeOut);
  const refs = [candidateRef(worktree), ...(withBranch ? [`refs/heads/${branch}`] : [])];
  await withRepoLock(repo, async () => {
    for (const ref of refs) await setRef(repo, ref, undefined);
    await removeIfEmpty(dirname(dir));
  });
}

/** Sets or deletes one of our own refs. */
export async function setRef(repo: Repo & { gitDir: string }, ref: string, commit: string | undefined): Promise<void> {
  await clearStaleLock(join(repo.gitDir, `${ref}.lock`));
  if (!commit) await clearPackedRefsLock(repo.gitDir);
  await git(repo, commit ? ['update-ref', '-m', 'nightshift', ref, commit] : ['update-ref', '-d', ref]);
}

async function inIndex(worktree: Worktree, args: string[]): Promise<void> {
  const folder = await folderOf(worktree);
  await clearStaleLock(`${folder.index}.lock`);
  await gitIn(folder, args, { config: args.includes('-u') ? [] : AS_RECORDED });
}

/** Refuses anything but an empty folder or this repository's worktree. */
async function ownEntry(worktree: Worktree): Promise<string | undefined> {
  const { dir } = worktree;
  const entry = await entryOf(worktree);
  const found = await ifPresent(dir);
  if (entry || !found || (found.isDirectory() && (await namesIn(dir)).length === 0)) return entry;
  const repair = `Move it away. If the checkout has moved, run: git worktree repair ${shellWord(dir)}`;
  throw new Refusal(`${dir} is in the way of the task's worktree.`, repair);
}

async function deleteWorktree({ repo, dir }: Worktree, takeOut?: Removal['takeOut']): Promise<void> {
  // First, so that one that is half removed never passes for one whose files an agent deleted.
  for (const entry of await entriesOf(repo.gitDir, dir)) await rm(join(entry, 'index'), { force: true });
  await takeOut?.();
  await remove(dir);
  await withRepoLock(repo, () => unregister(repo.gitDir, dir));
}
