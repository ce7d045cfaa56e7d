import { existsSync } from 'node:fs';
import { resumeCommand } from '../agents/resume.js';
import { isOpen } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { runBaseline } from '../gate/baseline.js';
import { existingCommits } from '../git/history.js';
import { fetchBranch } from '../git/remote.js';
import { isAncestor, resolveCommit } from '../git/run.js';
import { ensureWorktree, setRef } from '../git/worktree.js';
import type { Profile } from '../home/profile.js';
import { discoverProject } from '../project/discover.js';
import { furnishWorktree } from '../project/furnish.js';
import { createRedactor } from '../secrets/redact.js';
import { amend } from './amend.js';
import { findHeld, type Held, isAwaited, nameOf } from './held.js';
import { endWait, restingRecords } from './nights.js';
import type { User } from './user.js';
import { listWorktrees, worktreeOf } from './worktrees.js';

export interface Opened {
  task: number;
  worktree: string;
  branch: string;
  /** Run in the worktree, it resumes the implementer's conversation. */
  resume?: string[];
}

/** Makes a task's worktree again and sets it up. One that is there already is left as it is. */
export async function openTask(profile: Profile, name: string, user: Pick<User, 'tell'>): Promise<Opened> {
  const held = findHeld(await restingRecords(profile), name);
  const { task, record } = held;
  const worktree = worktreeOf(profile, task);
  const { dir, branch } = worktree;
  const commit = await newestCommit(profile, held, branch);
  if (isAwaited(held)) await endWait(profile, [record], 'open', user);
  if (!existsSync(dir) && !(await listWorktrees(profile)).some((each) => each.branch === branch && each.dir !== dir))
    await setRef(profile, `refs/heads/${branch}`, commit);
  if (await ensureWorktree(worktree)) {
    if (!isOpen(record)) await amend(profile, held, { type: 'task', task: task.number, set: { worktree: dir } });
    user.tell('Setting up the worktree…');
    const failure = await setUp(profile, held, dir, commit);
    if (failure) user.tell(`Setup failed, so finish it by hand: ${createRedactor(profile).text(failure)}`);
  }
  const resume = await resumeCommand(profile, [...(record.earlierIds ?? []), record.id], dir);
  return { task: task.number, worktree: dir, branch, resume };
}

// Origin's, if someone has pushed to the branch since.
async function newestCommit(profile: Profile, held: Held, branch: string): Promise<string> {
  const { task } = held;
  const local = await resolveCommit(profile, `refs/heads/${branch}`);
  const theirs = task.pushed ? await fetchBranch(profile, branch).catch(() => undefined) : undefined;
  const ahead = theirs && (!local || (await isAncestor(profile, local, theirs)));
  const commit = ahead ? theirs : (local ?? (await existingCommits(profile, [task.head]))[0]);
  if (!task.branch || !commit)
    throw new Refusal(`There is no work to open: ${nameOf(held)} has no branch.`, 'See: nightshift status');
  return commit;
}

// As at night: the base's own install, which is usually kept, and then only what the branch changed.
async function setUp(profile: Profile, { record }: Held, dir: string, commit: string): Promise<string | undefined> {
  const base = record.setup.base.commit;
  const found = await discoverProject(profile, base);
  const project = { ...found, setup: found.setup.length > 0 ? found.setup : record.setup.project.setup, checks: [] };
  await runBaseline(profile, { id: 'open.baseline', project, commit: base });
  return (await furnishWorktree(profile, { id: 'open.furnish', project, dir, commit })).failure;
}
