import type { TaskRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { listCommits } from '../git/history.js';
import { fetchBranches } from '../git/remote.js';
import { git, isAncestor, originUrls, type Repo, resolveCommit } from '../git/run.js';
import { complaint } from '../git/unattended.js';

/** A branch's commit here, and on origin as of the last fetch. */
export interface Tips {
  branch: string;
  here?: string;
  origin?: string;
}

export const tipsOf = async (repo: Repo, branch: string): Promise<Tips> => ({
  branch,
  here: await resolveCommit(repo, `refs/heads/${branch}`),
  origin: await resolveCommit(repo, `refs/remotes/origin/${branch}`),
});

/** Fetches the nights' branches and the base, as far as there is an origin that has them. Gives why when that failed. */
export async function fetchTips(repo: Repo, base: string): Promise<string | undefined> {
  if ((await originUrls(repo)).length === 0) return undefined;
  let { exitCode, stderr } = await fetchBranches(repo, [base, 'nightshift/*'], 300_000);
  if (stderr.includes("couldn't find remote ref"))
    ({ exitCode, stderr } = await fetchBranches(repo, ['nightshift/*'], 300_000));
  return exitCode === 0 ? undefined : `Origin could not be fetched: ${complaint(stderr)}`;
}

/** Which of a task's two tips is the later word on it. Nothing when each has work that the other never had. */
export async function laterTip(repo: Repo, tips: Tips, task: TaskRecord): Promise<string | undefined> {
  const { branch, here, origin } = tips;
  if (!here || !origin || here === origin) return here ?? origin;
  if (task.movedFrom && (await isAncestor(repo, origin, task.movedFrom))) return here;
  const [pastHere, pastOrigin] = await Promise.all([
    formerTips(repo, `refs/heads/${branch}`),
    formerTips(repo, `refs/remotes/origin/${branch}`),
  ]);
  const [unseenHere, unseenOnOrigin] = await Promise.all([
    listCommits(repo, [origin], [here, ...pastHere]),
    listCommits(repo, [here], [origin, ...pastOrigin]),
  ]);
  const [originIsAhead, localIsAhead] = [unseenHere.length > 0, unseenOnOrigin.length > 0];
  if (originIsAhead !== localIsAhead) return originIsAhead ? origin : here;
  // Each has had all of the other's commits, so one was reset.
  if (!originIsAhead && (await isAncestor(repo, here, origin))) return here;
  if (!originIsAhead && (await isAncestor(repo, origin, here))) return origin;
  if (!originIsAhead && [here, origin].includes(task.head ?? '')) return here === task.head ? origin : here;
  return undefined;
}

export const divergedRefusal = ({ branch }: Tips, { slug }: TaskRecord): Refusal =>
  new Refusal(
    `Your ${branch} and origin's each have commits that the other lacks.`,
    `Open it: nightshift open ${slug}\nThere, run: git merge origin/${branch} && git push origin HEAD:${branch}`,
  );

/** The commits that a ref has pointed at, as far as git's log of it goes back. */
export async function formerTips(repo: Repo, ref: string): Promise<string[]> {
  return (await git(repo, ['rev-list', '--walk-reflogs', ref, '--'])).split('\n').filter(Boolean);
}
