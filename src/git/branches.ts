import { fetchBranches } from './remote.js';
import { askGit, git, type Repo, resolveCommit } from './run.js';
import { complaint, unattendedGit } from './unattended.js';

export interface Branches {
  /** By branch name. */
  commits: Map<string, string>;
  /** The branch that HEAD names. */
  head: string | undefined;
}

export const localBranches = (repo: Repo): Promise<Branches> => branchesUnder(repo, 'refs/heads/', 'HEAD');

/** Origin's branches as of the last fetch. */
export const fetchedBranches = (repo: Repo): Promise<Branches> =>
  branchesUnder(repo, 'refs/remotes/origin/', 'refs/remotes/origin/HEAD');

/** Origin's branches now, or why it did not say. */
export async function originBranches(repo: Repo, deadlineMs: number): Promise<Branches | { failure: string }> {
  const args = ['ls-remote', '--symref', 'origin', 'HEAD', 'refs/heads/*'];
  const { exitCode, stdout, stderr } = await unattendedGit(repo, args, deadlineMs);
  if (exitCode !== 0) return { failure: complaint(stderr) };
  return { commits: parse(stdout, 'refs/heads/'), head: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(stdout)?.[1] };
}

/** Fetches the base, if origin has it, and the nights' branches. Gives why when that failed. */
export async function fetchForNight(repo: Repo, origin: Branches, base: string): Promise<string | undefined> {
  // What is left of a deleted branch of this name would block every ref below it.
  if (!origin.commits.has('nightshift')) await dropTrackingRef(repo, 'refs/remotes/origin/nightshift');
  const commit = origin.commits.get(base);
  const { exitCode, stderr } = await fetchBranches(repo, [...(commit ? [base] : []), 'nightshift/*'], 300_000);
  // A fetch in another process, such as an editor's, can hold a ref while it brings the same commits.
  const raced = stderr.includes('cannot lock ref') && (!commit || (await resolveCommit(repo, commit)));
  return exitCode === 0 || raced ? undefined : complaint(stderr);
}

async function dropTrackingRef(repo: Repo, ref: string): Promise<void> {
  if (await resolveCommit(repo, ref)) await git(repo, ['update-ref', '-d', ref]);
}

export async function countAhead(repo: Repo, commit: string, of: string): Promise<number> {
  return Number(await git(repo, ['rev-list', '--count', `${of}..${commit}`]));
}

async function branchesUnder(repo: Repo, prefix: string, head: string): Promise<Branches> {
  const [refs, target] = await Promise.all([
    git(repo, ['for-each-ref', '--format=%(objectname)%09%(refname)', prefix]),
    askGit(repo, ['symbolic-ref', '--quiet', head]),
  ]);
  return { commits: parse(refs, prefix), head: target?.slice(prefix.length) || undefined };
}

function parse(listing: string, prefix: string): Map<string, string> {
  const rows = listing.split('\n').map((line) => line.split('\t'));
  return new Map(
    rows
      .filter(([, ref]) => ref?.startsWith(prefix) && ref !== `${prefix}HEAD`)
      .map(([commit = '', ref = '']) => [ref.slice(prefix.length), commit]),
  );
}
