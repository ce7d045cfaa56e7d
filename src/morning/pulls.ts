import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../domain/refusal.js';
import { fetchedBranches, localBranches } from '../git/branches.js';
import { fetchBranches } from '../git/remote.js';
import { isAncestor } from '../git/run.js';
import { complaint } from '../git/unattended.js';
import type { GitHub } from '../github/connect.js';
import { GitHubUnavailable } from '../github/errors.js';
import { readPull, readQueue } from '../github/landing.js';
import { readMergeRules } from '../github/merge-rules.js';
import type { NightPull } from '../github/pulls.js';
import { nameOf } from './held.js';
import type { Entry, Landing, LandRequest, Venue } from './landing.js';
import { PullLander, type Wait } from './pull-lander.js';

const LONGEST_PAUSE_MS = 15_000;

/** Merges the tasks' PRs, by the repository's rules. */
export async function onGitHub(
  landing: Landing,
  github: GitHub,
  pulls: NightPull[],
  request: LandRequest,
): Promise<Venue> {
  if (github.repo.fork) throw upstreamRefusal(github, landing.queue);
  const without = landing.queue.find(({ pull }) => !pull);
  if (without) throw new Refusal(`There is no PR for ${nameOf(without)}.`, 'Name the others, to land them first.');
  const astray = landing.queue.find(
    ({ pull }) => pull?.base !== landing.branch && !pull?.base.startsWith('nightshift/'),
  )?.pull;
  if (astray)
    throw new Refusal(
      `${astray.url} targets ${astray.base}, not ${landing.branch}.`,
      'Name the others, or change its base back.',
    );
  const first = landing.queue[0]?.pull;
  const rules = await readMergeRules(github, landing.branch);
  const usual =
    first && (await readQueue(github, await readPull(github, first.number)))?.repository.viewerDefaultMergeMethod;
  const method = request.method ?? rules.methods.find((each) => each === usual?.toLowerCase()) ?? rules.methods[0];
  if (!method || !rules.methods.includes(method)) {
    const repair =
      rules.methods.length > 0 ? `Use --method ${rules.methods.join(' or ')}.` : 'Allow one in its settings.';
    throw new Refusal(`The repository does not allow ${method ? `the ${method}` : 'any merge'} method.`, repair);
  }
  const look = () => lookAtOrigin(landing);
  const site = { github, pulls, rules, method, look, timeoutMs: request.timeoutMs };
  return {
    how: `on GitHub, by ${method}`,
    look,
    mergeNext: (entry) => drive(landing, entry, new PullLander(landing, site, entry)),
  };
}

function upstreamRefusal({ repo: { owner, name } }: GitHub, queue: Entry[]): Refusal {
  const pulls = queue.flatMap(({ task }) => task.pr ?? []);
  return new Refusal(
    `The PRs are in ${owner}/${name}, and land merges only in origin, which is a fork of it.`,
    ['Mark them ready for review there, for its maintainers to merge in this order:', ...pulls].join('\n'),
  );
}

async function drive({ user }: Landing, entry: Entry, lander: PullLander): Promise<string> {
  let last: { reason: string; since: number; pause: number } | undefined;
  for (;;) {
    const step = await lander.step().catch(waitOutOutage);
    if (step === 'merged') return lander.tree;
    if (step === 'again') {
      last = undefined;
      continue;
    }
    if (last?.reason !== step.reason) {
      last = { reason: step.reason, since: Date.now(), pause: 250 };
      user.tell(`Task ${entry.task.number} waits for ${step.reason}…`);
    }
    if (Date.now() - last.since > step.patienceMs)
      throw new Refusal(`${entry.task.pr} still waits for ${step.reason}.`, 'Once that is there, run it again.');
    await sleep(Math.max(last.pause, step.leastMs ?? 0));
    last.pause = Math.min(last.pause * 2, LONGEST_PAUSE_MS);
  }
}

function waitOutOutage(error: unknown): Wait {
  if (!(error instanceof GitHubUnavailable)) throw error;
  return { reason: 'GitHub to answer', patienceMs: 300_000, leastMs: error.retryAfterMs };
}

async function lookAtOrigin(landing: Landing): Promise<void> {
  const { profile, branch } = landing;
  const { exitCode, stderr } = await fetchBranches(profile, [branch, 'nightshift/*'], 300_000);
  if (exitCode !== 0) throw new Refusal(`Origin could not be fetched: ${complaint(stderr)}`, 'Check: git fetch origin');
  const [{ commits }, local] = await Promise.all([fetchedBranches(profile), localBranches(profile)]);
  landing.base = commits.get(branch) ?? '';
  for (const entry of landing.queue) {
    const own = entry.pull?.branch ?? '';
    // GitHub may delete a branch as it merges it.
    const head = commits.get(own) ?? entry.head;
    if (!head) throw new Refusal(`Origin has no branch ${own}.`, `Run: git push origin ${own}`);
    const here = local.commits.get(own);
    if (head !== entry.head && here && here !== head && !(await isAncestor(profile, here, head)))
      throw new Refusal(
        `Your ${own} has commits that the PR of ${nameOf(entry)} lacks.`,
        `Run: git push origin ${own}`,
      );
    entry.head = head;
  }
}
