import { Octokit } from '@octokit/rest';
import { z } from 'zod';
import { Refusal } from '../../domain/refusal.js';
import { bounded, stepSignal } from '../../home/current-step.js';
import { fetchThrough, isLoopback, proxySchema } from '../../home/fetch.js';
import { explain } from './errors.js';

/** Where a night's issues and PRs live. It holds the token, so it is stored locally and never in a payload. */
export const gitHubRepoSchema = z.object({
  apiUrl: z.string(),
  owner: z.string(),
  name: z.string(),
  token: z.string(),
  /** Whose token it is. An app's token has no user. */
  login: z.string().optional(),
  /** Where the branches are pushed, when that is not this repository. */
  fork: z.object({ owner: z.string(), name: z.string() }).optional(),
  /** The worker does not have the shell's variables, so the night brings this along. */
  proxy: proxySchema.optional(),
});
export type GitHubRepo = z.infer<typeof gitHubRepoSchema>;

export interface GitHub {
  repo: GitHubRepo;
  octokit: Octokit;
  /** The parameters that name the repository in a request. */
  at: { owner: string; repo: string };
}

/** A client whose every request has a deadline, and fails as a `Refusal` or as `GitHubUnavailable`. */
export function connect(repo: GitHubRepo, deadlineMs = 30_000): GitHub {
  const api = new URL(repo.apiUrl);
  if (api.protocol !== 'https:' && !isLoopback(api)) {
    throw new Refusal(
      `A token is never sent to ${api.host} over plain http.`,
      'Set github.apiUrl to an https address.',
    );
  }
  const send = fetchThrough(repo.proxy);
  const octokit = new Octokit({
    auth: repo.token,
    baseUrl: repo.apiUrl.replace(/\/+$/, ''),
    userAgent: 'nightshift',
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    request: {
      fetch: (url: string, init: RequestInit) => {
        const signal = AbortSignal.any([AbortSignal.timeout(deadlineMs), stepSignal() ?? []].flat());
        return bounded(send(url, { ...init, signal }), deadlineMs);
      },
    },
  });
  octokit.hook.error('request', (error) => {
    throw explain(error, repo.token);
  });
  // The address of a list's next page comes from the server.
  octokit.hook.wrap('request', (request, options) => {
    const { origin } = new URL(octokit.request.endpoint.parse(options).url);
    if (origin === api.origin) return request(options);
    throw new Refusal(`${api.origin} sent us on to ${origin}, which gets no token.`, 'Check github.apiUrl.');
  });
  return { repo, octokit, at: { owner: repo.owner, repo: repo.name } };
}

function ignore(): void {}
