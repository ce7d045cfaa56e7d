import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { baseSchema } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { askGit, type GitResult, isAncestor, type Repo, resolveCommit, tryGit, withRepoLock } from './run.js';
import { complaint, unattendedGit } from './unattended.js';

/** What preflight learned of the repository and its origin. */
export const originSchema = z.object({
  base: baseSchema,
  /** There is an origin. */
  remote: z.boolean(),
  /** We may and can push. */
  push: z.boolean(),
  /** Ours, only when git has no identity. */
  author: z.object({ name: z.string(), email: z.string() }).optional(),
  sign: z.boolean(),
});
export type Origin = z.infer<typeof originSchema>;

export type Push = { pushed: true } | { pushed: false; reason: string };

const TRANSFER_MS = 600_000;
const PAUSES_MS = [250, 1000];

/**
 * Origin's current commit of a branch, fetched; nothing when it has no such branch. An outage is thrown as an error, to
 * be waited out, and any other failure as a refusal. Takes the repository's lock.
 */
export async function fetchBranch(repo: Repo, branch: string, deadlineMs = TRANSFER_MS): Promise<string | undefined> {
  for (const pauses = [...PAUSES_MS]; ; await setTimeout(pauses.shift())) {
    const { exitCode, stderr } = await fetchBranches(repo, [branch], deadlineMs);
    if (exitCode === 0) return resolveCommit(repo, `refs/remotes/origin/${branch}`);
    if (stderr.includes("couldn't find remote ref")) return undefined;
    const [cause, said] = [`Could not fetch ${branch}: ${complaint(stderr)}`, stderr.slice(-4000)];
    if (REFUSED.test(said)) throw new Refusal(cause);
    if (OUTAGE.test(said)) throw new Error(cause);
    if (pauses.length === 0) throw new Refusal(cause);
  }
}

/** The fetches that wait for the repository's lock. */
const nextFetches = new Map<string, { result?: GitResult }>();

/**
 * Updates the remote-tracking refs of these branches or patterns, and no other ref whatever the config says. All who
 * ask for the same before that fetch has begun share it.
 */
export function fetchBranches(repo: Repo, branches: string[], deadlineMs: number): Promise<GitResult> {
  const flags = ['--prune', '--no-prune-tags', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
  const refspecs = branches.map((branch) => `+refs/heads/${branch}:refs/remotes/origin/${branch}`);
  const args = ['fetch', '--quiet', '--refmap=', ...flags, 'origin', ...refspecs];
  const key = JSON.stringify([repo.repo, branches, deadlineMs]);
  const next = nextFetches.get(key) ?? {};
  nextFetches.set(key, next);
  return withRepoLock(repo, async () => {
    if (nextFetches.get(key) === next) nextFetches.delete(key);
    next.result ??= await unattendedGit(repo, args, deadlineMs);
    return next.result;
  });
}

/** Pushes one commit to one `nightshift/*` branch. A refusal is returned; an outage is thrown, to be waited out. */
export async function pushBranch(repo: Repo, commit: string, branch: string): Promise<Push> {
  const [format, id] = await Promise.all([
    tryGit(repo, ['check-ref-format', `refs/heads/${branch}`]),
    // In a refspec, an empty name would delete the branch and a leading + would force it.
    resolveCommit(repo, commit),
  ]);
  if (format.exitCode !== 0 || !branch.startsWith('nightshift/'))
    throw new Refusal(`${branch} is not a nightshift/* branch.`);
  if (!id) throw new Refusal(`There is no commit ${commit} to push.`);
  const large = await pushLargeFiles(repo, id);
  if (!large.pushed) return large;
  const push = await send(repo, pushArgs(id, branch));
  if (push.pushed || !/fetch first|non-fast-forward/.test(push.reason)) return push;
  // An earlier attempt may have arrived, and someone built on it since.
  const theirs = await fetchBranch(repo, branch);
  return theirs && (await isAncestor(repo, id, theirs)) ? { pushed: true } : push;
}

/** Asks origin for write access and sends nothing. Throws when it cannot tell. */
export async function tryPush(repo: Repo, commit: string, deadlineMs: number): Promise<Push> {
  const args = pushArgs(commit, `nightshift/${commit}`, '--dry-run');
  const { pushed, reason } = judge(await unattendedGit(repo, args, deadlineMs));
  if (pushed === undefined) throw new Error(`Could not push: ${reason}`);
  return pushed ? { pushed } : { pushed, reason };
}

const pushArgs = (commit: string, branch: string, ...more: string[]): string[] => [
  ...['-c', 'remote.origin.mirror=false', 'push', '--porcelain', '--no-follow-tags', '--recurse-submodules=no'],
  ...['--no-signed', ...more, 'origin', `${commit}:refs/heads/${branch}`],
];

// With hooks off, git-lfs does not upload by itself. Where it is not set up, no commit of ours holds a new pointer.
async function pushLargeFiles(repo: Repo, commit: string): Promise<Push> {
  const used =
    (await askGit(repo, ['config', '--get-regexp', '^filter\\.lfs\\.(clean|process)$'])) !== undefined &&
    (await askGit(repo, ['grep', '-q', 'filter=lfs', commit, '--', ':(glob)**/.gitattributes'])) !== undefined;
  if (!used) return { pushed: true };
  return send(repo, ['-c', 'lfs.locksverify=false', 'lfs', 'push', 'origin', commit]);
}

// A failure that is neither a known refusal nor an outage gets three tries, and not the whole night.
async function send(repo: Repo, args: string[], pauses = PAUSES_MS): Promise<Push> {
  const { pushed, reason } = judge(await unattendedGit(repo, args, TRANSFER_MS));
  if (pushed) return { pushed };
  if (pushed === false || pauses.length === 0) return { pushed: false, reason };
  await setTimeout(pauses[0]);
  return send(repo, args, pauses.slice(1));
}

const REJECTED_FOR_NOW = /remote failure|unpacker error|failed to (lock|update ref)/i;
const OUTAGE =
  /(could not|couldn't|unable to) (resolve|connect|look up)|name resolution|no such host|failed to connect|connection (refused|reset|closed|was)|closed by remote host|unreachable|no route to host|time(d )?out|no answer within|empty reply|(recv|send) failure|broken pipe|unexpected (disconnect|eof)|hung up|early EOF|not closed cleanly|SSL_ERROR_SYSCALL|non-properly terminated|internal server error|(error:|HTTP) (408|429|5\d\d)/i;
const REFUSED =
  /permission .*denied|access denied|not allowed|authentication (failed|required)|authorization error|could not read (username|password)|host key verification|repository .*not found|archived|read.only|(error:|HTTP) (40[134]|413)|quota|LFS budget|missing (local )?objects?|not a git command/i;

/** Throws on an outage, and leaves `pushed` out for a failure that it does not know. */
function judge({ exitCode, stdout, stderr }: GitResult): { pushed?: boolean; reason: string } {
  if (exitCode === 0) return { pushed: true, reason: '' };
  const rejection = /^!\t[^\t]*\t(.*)$/m.exec(stdout)?.[1];
  const reason = complaint(`${rejection ?? ''} ${stderr}`);
  const said = stderr.slice(-4000);
  if (rejection ? said.includes('exists; cannot create') : REFUSED.test(said)) return { pushed: false, reason };
  // A rejection's stderr is a hook's, which may say anything.
  if (OUTAGE.test(rejection ?? said)) throw new Error(`Could not push: ${reason}`);
  return rejection && !REJECTED_FOR_NOW.test(rejection) ? { pushed: false, reason } : { reason };
}
