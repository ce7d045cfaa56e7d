import { z } from 'zod';
import { messageOf, Refusal } from '../../domain/refusal.js';

/** An outage, a rate limit or a dropped network: the same call can succeed later. */
export class GitHubUnavailable extends Error {
  override readonly name = 'GitHubUnavailable';
  readonly retryAfterMs: number | undefined;

  constructor(message: string, retryAfterMs?: number) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

export class GitHubRefusal extends Refusal {
  readonly status: number;

  constructor(status: number, message: string) {
    super(`GitHub answered ${status}: ${message}`, REPAIRS[status]);
    this.status = status;
  }
}

const REPAIRS: Record<number, string> = {
  401: 'Set GH_TOKEN to a valid token, or unset it and run: gh auth login',
  403: 'Give the token read and write access to the pull requests and issues of this repository.',
  404: 'Check github.repo in nightshift.yaml, and that the token can see this repository.',
};

const responseSchema = z.object({ status: z.number(), headers: z.record(z.string(), z.unknown()) });

/** Octokit's error as one of ours, which keeps nothing of the request. */
export function explain(error: unknown, token: string): Error {
  const message = messageOf(error).replaceAll(token, '[token]').replace(/\s+/g, ' ').slice(0, 500);
  const response = z.object({ response: responseSchema }).safeParse(error).data?.response;
  if (!response) return new GitHubUnavailable(`GitHub could not be reached: ${message}`);
  const { status, headers } = response;
  const wait = namedWait(headers);
  if (status === 429 || (status === 403 && (wait !== undefined || /rate limit|abuse/i.test(message)))) {
    // GitHub's docs ask for a minute when the answer names no time.
    return new GitHubUnavailable(`GitHub's rate limit was reached: ${message}`, wait ?? 60_000);
  }
  if (status >= 500 || status === 408 || /submitted too quickly/.test(message)) {
    return new GitHubUnavailable(`GitHub answered ${status}: ${message}`, wait);
  }
  return new GitHubRefusal(status, message);
}

/** For what may be gone, or an endpoint that older servers lack. */
export const unlessMissing = <T>(request: Promise<T>): Promise<T | undefined> => unless(request, 404, 405, 410);

/** Also where this token may not ask, so only for what is safe to leave unknown. */
export const optional = <T>(request: Promise<T>): Promise<T | undefined> => unless(request, 403, 404, 405, 410);

const unless = <T>(request: Promise<T>, ...statuses: number[]): Promise<T | undefined> =>
  request.catch((error) => {
    if (!refusedWith(error, ...statuses)) throw error;
    return undefined;
  });

export const refusedWith = (error: unknown, ...statuses: number[]): error is GitHubRefusal =>
  error instanceof GitHubRefusal && statuses.includes(error.status);

function namedWait(headers: Record<string, unknown>): number | undefined {
  const after = Number(headers['retry-after']) * 1000;
  if (after >= 0) return after;
  if (headers['x-ratelimit-remaining'] !== '0') return undefined;
  // By the server's clock, since ours may be off.
  const now = Date.parse(String(headers.date)) || Date.now();
  const untilReset = Number(headers['x-ratelimit-reset']) * 1000 - now;
  return Number.isNaN(untilReset) ? undefined : Math.max(untilReset, 1000);
}
