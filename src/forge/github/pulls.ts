import { z } from 'zod';
import type { GitHub } from './connect.js';
import { sameName, userSchema } from './repository.js';

export interface NightPull {
  url: string;
  number: number;
  /** Its login. */
  author: string;
  branch: string;
  base: string;
  /** Its last commit. */
  head: string;
  title: string;
  body: string;
  state: 'open' | 'merged' | 'closed';
}

/** A busy project has tens of thousands of PRs. Past this many, only the open ones are read. */
const NEWEST = 2000;

/** The PRs from our own `nightshift/*` branches, newest first. */
export async function listNightPulls(github: GitHub): Promise<NightPull[]> {
  const { octokit, at } = github;
  let seen = 0;
  const newest = await octokit.paginate(octokit.pulls.list, { ...at, state: 'all', per_page: 100 }, (page, done) => {
    seen += page.data.length;
    if (seen >= NEWEST) done();
    return page.data;
  });
  const open = seen < NEWEST ? [] : await octokit.paginate(octokit.pulls.list, { ...at, state: 'open', per_page: 100 });
  return ours(github, [...newest, ...open]).filter(({ branch }) => branch.startsWith('nightshift/'));
}

/** Every PR from one branch of ours, newest first. */
export async function listBranchPulls(github: GitHub, branch: string): Promise<NightPull[]> {
  const { octokit, at, repo } = github;
  // Without the owner, GitHub ignores the filter.
  const head = `${(repo.fork ?? repo).owner}:${branch}`;
  const pulls = await octokit.paginate(octokit.pulls.list, { ...at, head, state: 'all', per_page: 100 });
  return ours(github, pulls).filter((pull) => pull.branch === branch);
}

export const pullSchema = z.object({
  html_url: z.string(),
  number: z.number(),
  user: userSchema,
  state: z.string(),
  merged_at: z.string().nullish(),
  title: z.string().default(''),
  body: z.string().nullish(),
  base: z.object({ ref: z.string(), repo: z.object({ full_name: z.string().optional() }).nullish() }),
  head: z.object({
    ref: z.string(),
    sha: z.string().default(''),
    repo: z.object({ full_name: z.string().optional() }).nullish(),
  }),
});

function ours(github: GitHub, listed: unknown[]): NightPull[] {
  const pulls = new Map(
    z
      .array(pullSchema)
      .parse(listed)
      .map((pull) => [pull.number, pull]),
  );
  return [...pulls.values()]
    .filter((pull) => isOurs(github, pull))
    .sort((a, b) => b.number - a.number)
    .map((pull) => ({
      url: pull.html_url,
      number: pull.number,
      author: pull.user?.login ?? '',
      branch: pull.head.ref,
      base: pull.base.ref,
      head: pull.head.sha,
      title: pull.title,
      body: pull.body ?? '',
      state: pull.state === 'open' ? 'open' : pull.merged_at ? 'merged' : 'closed',
    }));
}

export const isNightsOwn = (github: GitHub, pull: z.infer<typeof pullSchema>): boolean =>
  pull.head.ref.startsWith('nightshift/') && isOurs(github, pull);

// Anyone can open a PR from a branch of the same name in a fork of theirs, and then delete that fork.
function isOurs({ repo }: GitHub, { head, base }: z.infer<typeof pullSchema>): boolean {
  if (head.repo === null) return false;
  const from = head.repo?.full_name;
  if (repo.fork) return sameName(from, `${repo.fork.owner}/${repo.fork.name}`);
  return from === undefined || sameName(from, base.repo?.full_name ?? `${repo.owner}/${repo.name}`);
}
