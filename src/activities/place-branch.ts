import { existsSync } from 'node:fs';
import { TRAILERS } from '../domain/markers.js';
import { Refusal } from '../domain/refusal.js';
import type { Progress } from '../domain/task.js';
import { snapshotTree, treeOf } from '../git/commit.js';
import { mergeBase } from '../git/merge.js';
import { fetchBranch } from '../git/remote.js';
import { git, isAncestor, resolveCommit } from '../git/run.js';
import { indexOf, setRef, type Worktree, writeFiles } from '../git/worktree.js';
import type { Night } from './night.js';

/** Puts the task's branch at the furthest of what this clone, the night and origin have. A new one starts at `first`. */
export async function placeBranch(
  night: Night,
  number: number,
  worktree: Worktree,
  { first, resume, stranded }: { first: string; resume?: Progress; stranded?: boolean },
): Promise<{ head: string; base?: string }> {
  const { profile, opening } = night;
  const { pushed, step } = night.task(number);
  const ref = `refs/heads/${worktree.branch}`;
  const fetching = (): Promise<string | undefined> => fetchBranch(profile, worktree.branch);
  const [local, origins] = await Promise.all([
    resolveCommit(profile, ref),
    stranded ? fetching() : pushed ? fetching().catch(() => undefined) : undefined,
  ]);
  const furthest = async (a?: string, b?: string): Promise<string | undefined> =>
    a && b && a !== b && (await isAncestor(profile, a, b)) ? b : (a ?? b);
  const known = await furthest(resume?.head, origins);
  const head = (await furthest(local, known)) ?? first;

  // With a step under way, the edits are those of an agent that ran on through an upgrade.
  const mayOverwrite = !step && local && (resume?.done || head !== local);
  if (mayOverwrite) await assertNoneOfTheUsers(worktree, local, resume?.done ? known : undefined);
  if (local && head !== local && existsSync(worktree.dir)) await writeFiles(worktree, head);
  if (head !== local) await setRef(profile, ref, head);

  if (!resume?.base || known === resume.head) return { head, base: resume?.base };
  // Whoever pushed to it may have merged the default branch in.
  return { head, base: await furthest(resume.base, await mergeBase(profile, head, opening.origin.base.commit)) };
}

/** A follow-up may reset the branch and removes the worktree, so what only they hold must not be the user's. */
async function assertNoneOfTheUsers(worktree: Worktree, local: string, published?: string): Promise<void> {
  const { repo, dir, branch } = worktree;
  const unmarked = ['--first-parent', '--invert-grep', '--fixed-strings', `--grep=${TRAILERS.key}: `];
  const commits =
    published && published !== local && (await git(repo, ['rev-list', ...unmarked, `${published}..${local}`]));
  const edited =
    existsSync((await indexOf(worktree)) ?? '') && (await snapshotTree(worktree)) !== (await treeOf(repo, local));
  if (commits || edited)
    throw new Refusal(
      commits ? `${branch} has commits of yours that are not pushed.` : `${dir} has edits that are not committed.`,
      'Commit and push them, or discard them.',
    );
}
