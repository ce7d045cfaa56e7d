import { shellWord } from '../domain/shell-word.js';
import { ok, refuse, type Verdict, warn } from '../domain/verdict.js';
import { type Branches, countAhead, fetchedBranches, fetchForNight, originBranches } from '../git/branches.js';
import type { Origin } from '../git/remote.js';
import { readConfig, resolveCommit } from '../git/run.js';
import type { Profile } from '../home/profile.js';

export interface BaseFinding {
  verdicts: Verdict[];
  base?: Origin['base'];
  /** Origin's branches, when it answered and the fetch worked. */
  origin?: Branches;
}

/** Chooses the branch that tasks start from, and fetches it. Origin's commit comes before the local one. */
export async function probeBase(profile: Profile, local: Branches, remote: boolean): Promise<BaseFinding> {
  const answer = remote ? await originBranches(profile, 20_000) : undefined;
  const live = answer && 'commits' in answer ? answer : undefined;
  const known = live ?? (remote ? await fetchedBranches(profile) : undefined);
  const branch = await chooseBranch(profile, local, known);
  if (branch === undefined) return { verdicts: [noBase(profile, local, known)] };

  const failure = answer && ('failure' in answer ? answer.failure : await fetchForNight(profile, answer, branch));
  const origin = failure === undefined ? live : undefined;
  const listed = origin?.commits.get(branch);
  const theirs =
    (listed && (await resolveCommit(profile, listed))) ??
    (known?.commits.has(branch) ? await resolveCommit(profile, `refs/remotes/origin/${branch}`) : undefined);
  const ours = local.commits.get(branch);
  const commit = theirs ?? ours;
  const check = 'Check that this works without a prompt: git fetch origin';
  if (!commit) return { verdicts: [refuse(`${branch} could not be fetched from origin: ${failure}`, check)] };

  const verdicts = [ok(`Tasks start from ${theirs ? 'origin/' : ''}${branch} at ${commit.slice(0, 7)}.`)];
  if (failure !== undefined) {
    const text = `Origin could not be fetched, so the night starts from what is here and its branches stay local: ${failure}`;
    verdicts.push(warn(text, check));
  }
  const ahead = theirs && ours ? await countAhead(profile, ours, theirs) : 0;
  if (ahead > 0) {
    const text = `Your ${branch} is ${ahead} commit${ahead > 1 ? 's' : ''} ahead of origin, which tasks will not see.`;
    verdicts.push(warn(text, `Run: ${pushCommand(branch)}`));
  }
  return { verdicts, base: theirs ? { branch, commit } : { branch, commit, local: true }, origin };
}

export const pushCommand = (branch: string): string => `git push origin ${shellWord(branch)}`;

async function chooseBranch(profile: Profile, local: Branches, origin?: Branches): Promise<string | undefined> {
  const { base } = profile.choices;
  const names =
    base === undefined
      ? [origin?.head, await readConfig(profile, 'init.defaultBranch'), 'main', 'master', local.head]
      : [base, base.replace(/^origin\//, '')];
  const firstIn = (branches?: Branches) => names.find((name) => name !== undefined && branches?.commits.has(name));
  return firstIn(origin) ?? firstIn(local);
}

function noBase({ choices }: Profile, local: Branches, origin?: Branches): Verdict {
  if (local.head !== undefined && local.commits.size === 0 && !origin?.commits.size) {
    return refuse('This repository has no commits, so there is nothing to start from.', 'Make a first commit.');
  }
  return choices.base === undefined
    ? refuse('The default branch could not be told.', 'Name the branch to start from: --base BRANCH')
    : refuse(`There is no branch named "${choices.base}".`, 'Give --base one of those listed by: git branch --all');
}
