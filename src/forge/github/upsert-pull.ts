import { z } from 'zod';
import type { GitHub } from './connect.js';
import { GitHubUnavailable, optional, refusedWith } from './errors.js';
import { fitBody, fitTitle } from './fit.js';
import { listBranchPulls, type NightPull } from './pulls.js';
import { readRepository } from './repository.js';

export interface PullDraft {
  branch: string;
  base: string;
  title: string;
  body: string;
  /** The commit that was pushed, for when GitHub no longer has the branch. */
  head?: string;
  /** A new PR is opened ready for review. */
  ready?: boolean;
}

export interface PullLink {
  url: string;
  number: number;
}

/** Opens a branch's draft PR, or updates its open one. A PR that was closed or merged at this head is left alone. */
export async function upsertPull(github: GitHub, given: PullDraft): Promise<PullLink> {
  const draft = { ...given, title: fitTitle(given.title), body: fitBody(given.body) };
  const stacked = draft.base.startsWith('nightshift/');
  // A parent's branch is not upstream when we work in a fork, and is often deleted once it has merged.
  if (stacked && github.repo.fork) return upsert(github, await unstack(github, draft));
  try {
    return await upsert(github, draft);
  } catch (error) {
    if (!stacked || !refusedWith(error, 422) || !/"field":"base"|base branch/i.test(error.message)) throw error;
    return upsert(github, await unstack(github, draft));
  }
}

/** Puts a warning at the top of a branch's open PR, until that is next published. */
export async function warnInPull(github: GitHub, branch: string, warning: string): Promise<void> {
  const open = (await listBranchPulls(github, branch)).find(({ state }) => state === 'open');
  if (open && !open.body.startsWith(warning))
    await update(github, open, { ...open, body: fitBody(`${warning}\n\n${open.body}`) });
}

async function upsert(github: GitHub, draft: PullDraft): Promise<PullLink> {
  const pulls = await listBranchPulls(github, draft.branch);
  const open = pulls.find(({ state }) => state === 'open');
  if (open) await update(github, open, draft);
  const found = open ?? (await endedAtHead(github, pulls, draft));
  return found ? { url: found.url, number: found.number } : create(github, draft, !draft.ready);
}

async function update({ octokit, at }: GitHub, pull: NightPull, { title, body, base }: PullDraft): Promise<void> {
  if (pull.title === title && pull.body === body && pull.base === base) return;
  await octokit.pulls.update({ ...at, pull_number: pull.number, title, body, ...(pull.base !== base && { base }) });
}

async function endedAtHead(github: GitHub, ended: NightPull[], draft: PullDraft): Promise<NightPull | undefined> {
  if (ended.length === 0) return undefined;
  const heads = [draft.head, await readHead(github, draft.branch)].filter(Boolean);
  return ended.find((pull) => heads.length === 0 || heads.includes(pull.head));
}

async function readHead({ octokit, repo }: GitHub, branch: string): Promise<string | undefined> {
  const { owner, name } = repo.fork ?? repo;
  const response = await optional(octokit.repos.getBranch({ owner, repo: name, branch }));
  return response && z.object({ commit: z.object({ sha: z.string() }) }).parse(response.data).commit.sha;
}

async function create(github: GitHub, draft: PullDraft, asDraft: boolean): Promise<PullLink> {
  const { branch, base, title, body } = draft;
  const { fork } = github.repo;
  const from = fork
    ? { head: `${fork.owner}:${branch}`, head_repo: `${fork.owner}/${fork.name}`, maintainer_can_modify: false }
    : { head: branch };
  try {
    const { data } = await github.octokit.pulls.create({ ...github.at, ...from, base, title, body, draft: asDraft });
    const { html_url, number } = z.object({ html_url: z.string(), number: z.number() }).parse(data);
    return { url: html_url, number };
  } catch (error) {
    // These differ only in their text.
    if (!refusedWith(error, 422)) throw error;
    if (/already exists/i.test(error.message)) throw new GitHubUnavailable(`The PR of ${branch} is not listed yet.`);
    if (asDraft && /draft.* not supported/i.test(error.message)) return create(github, draft, false);
    throw error;
  }
}

async function unstack(github: GitHub, draft: PullDraft): Promise<PullDraft> {
  return { ...draft, base: (await readRepository(github, github.at)).default_branch ?? draft.base };
}
