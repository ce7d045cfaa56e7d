import { readTrailers, TRAILERS } from '../domain/markers.js';
import type { Base } from '../domain/record.js';
import { existingCommits, listCommits } from './history.js';
import { git, type Repo, resolveCommit } from './run.js';

/**
 * The commits that the base branch once had and has no more, as of the last fetch: those that a force-push, an amend or
 * a rebase took off it. `bases` are the commits that nights started from. Git's log of origin's branch adds to them.
 */
export async function withdrawnCommits(repo: Repo, branch: string, bases: Base[]): Promise<Set<string>> {
  const tracking = `refs/remotes/origin/${branch}`;
  const [origins, local] = await Promise.all([
    resolveCommit(repo, tracking),
    resolveCommit(repo, `refs/heads/${branch}`),
  ]);
  const current = origins ?? local;
  if (!current) return new Set();
  const logged = origins ? (await git(repo, ['rev-list', '--walk-reflogs', tracking, '--'])).split('\n') : [];
  const commitsOf = (wanted: boolean): string[] =>
    bases.filter(({ local = false }) => local === wanted).map(({ commit }) => commit);
  const beyond = async (former: string[], kept: string[]): Promise<string[]> =>
    listCommits(
      repo,
      await existingCommits(
        repo,
        former.filter((commit) => !kept.includes(commit)),
      ),
      kept,
    );
  const [fromOrigin, fromHere] = await Promise.all([
    beyond([...commitsOf(false), ...logged], [current]),
    // What origin never had is only unpushed, as long as the local branch has it.
    beyond(commitsOf(true), [current, local ?? current]),
  ]);
  return new Set([...fromOrigin, ...fromHere]);
}

/**
 * Those of the withdrawn commits that `head` holds, newest first. The work of the tasks with these `keys` is left out:
 * it is still theirs after a merge of it was taken back.
 */
export async function heldBy(repo: Repo, head: string, withdrawn: Set<string>, keys: string[]): Promise<string[]> {
  if (withdrawn.size === 0) return [];
  const notHeld = new Set(await listCommits(repo, [...withdrawn], [head]));
  const held = [...withdrawn].filter((commit) => !notHeld.has(commit));
  if (held.length === 0) return [];
  const args = ['log', '--no-walk=unsorted', '--no-show-signature', '--encoding=UTF-8', '-z', '--format=%B', '--stdin'];
  const messages = (await git(repo, args, { input: `${held.join('\n')}\n` })).split('\0');
  const own = new Set(keys);
  return held.filter((_, at) => !own.has(readTrailers(messages[at] ?? '').at(-1)?.keys[0] ?? ''));
}

/** The commit that a night began a branch at, as far as the branch alone shows. */
export async function startOfNightsWork(repo: Repo, head: string, base: string): Promise<string | undefined> {
  const marked = ['--first-parent', '--fixed-strings', `--grep=${TRAILERS.key}: `];
  const oldest = (await git(repo, ['rev-list', ...marked, head, `^${base}`, '--'])).split('\n').at(-1);
  return oldest ? resolveCommit(repo, `${oldest}^`) : undefined;
}

/** Names withdrawn commits for the user. Their subjects are left out, since those may be what was taken back. */
export function nameWithdrawn(held: string[], branch: string): string {
  const first = held[0]?.slice(0, 7);
  return held.length === 1
    ? `commit ${first}, which was taken off ${branch}`
    : `${held.length} commits that were taken off ${branch}, up to ${first}`;
}

/** For the user to run. It fails if anyone has pushed to the branch since origin had `tip`. */
export const replaceCommand = (branch: string, tip: string): string =>
  `git push --force-with-lease=${branch}:${tip} origin ${branch}`;
