import { z } from 'zod';
import type { GitHub } from './connect.js';
import type { Issue } from './issues.js';
import { isNightsOwn, pullSchema } from './pulls.js';
import { sameName } from './repository.js';
import { graphqlIfOffered } from './requests.js';

/** An open PR that will close an issue when it merges. */
export interface Claim {
  issue: number;
  pull: number;
}

const CLOSERS = `query ($ids: [ID!]!) { nodes(ids: $ids) { ... on Issue {
  number
  closedByPullRequestsReferences(first: 20) { nodes {
    number state headRefName repository { nameWithOwner } headRepository { nameWithOwner }
  } }
} } }`;
const repositorySchema = z.object({ nameWithOwner: z.string() });
const closerSchema = z.object({
  number: z.number(),
  state: z.string(),
  headRefName: z.string(),
  repository: repositorySchema,
  headRepository: repositorySchema.nullable(),
});
const linkedSchema = z.object({
  number: z.number(),
  closedByPullRequestsReferences: z.object({ nodes: z.array(closerSchema.nullable()) }),
});
const answerSchema = z.object({ nodes: z.array(linkedSchema) });

const PER_REQUEST = 100;

/** Other people's claims on these issues, whether by a closing keyword or by a link made by hand. */
export async function listClaims(github: GitHub, issues: Issue[]): Promise<Claim[]> {
  const claims: Claim[] = [];
  for (let from = 0; from < issues.length; from += PER_REQUEST) {
    const ids = issues.slice(from, from + PER_REQUEST).map(({ node_id }) => node_id);
    const answer = await graphqlIfOffered(github, CLOSERS, { ids }, answerSchema);
    if (!answer) return claimsByKeyword(github);
    claims.push(...answer.nodes.flatMap((issue) => claimsOn(github, issue)));
  }
  return claims;
}

function claimsOn({ repo }: GitHub, issue: z.infer<typeof linkedSchema>): Claim[] {
  const [here, ours] = [repo, repo.fork ?? repo].map(({ owner, name }) => `${owner}/${name}`);
  return issue.closedByPullRequestsReferences.nodes.flatMap((pull) => {
    // Anyone can name an issue in a PR of their own repository.
    if (pull?.state !== 'OPEN' || !sameName(pull.repository.nameWithOwner, here)) return [];
    const isOurs = pull.headRefName.startsWith('nightshift/') && sameName(pull.headRepository?.nameWithOwner, ours);
    return isOurs ? [] : { issue: issue.number, pull: pull.number };
  });
}

const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:\S+?\/\/[^\s/]+\/)?([\w.-]+\/[\w.-]+?)?(?:#|\/issues\/)(\d+)/gi;

/** For a server that is too old to list the links. */
async function claimsByKeyword(github: GitHub): Promise<Claim[]> {
  const { octokit, at } = github;
  const open = await octokit.paginate(octokit.pulls.list, { ...at, state: 'open', per_page: 100 });
  return z
    .array(pullSchema)
    .parse(open)
    .filter((pull) => !isNightsOwn(github, pull))
    .flatMap(({ number, body }) =>
      [...(body ?? '').replace(/<!--[\s\S]*?-->/g, '').matchAll(CLOSES)].flatMap(([, repository, issue]) =>
        !repository || sameName(repository, `${at.owner}/${at.repo}`) ? { issue: Number(issue), pull: number } : [],
      ),
    );
}
