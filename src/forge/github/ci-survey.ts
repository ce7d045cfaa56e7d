import { basename } from 'node:path';
import { z } from 'zod';
import type { Repo } from '../../git/run.js';
import { ACTIONS, type Check, type Reports, type Run } from './checks.js';
import { providersInUse, runFor, withEarlierRuns } from './ci-earlier.js';
import { type CiSubject, isFrom, readCiSetup } from './ci-setup.js';
import type { GitHub } from './connect.js';
import { optional } from './errors.js';
import { type LivePull, readReadyTime } from './live-pull.js';
import type { ExpectedRun } from './workflows.js';

/** CI that should have a word on a commit, and has had none. */
export interface Missing {
  name: string;
  /** Why waiting will not bring it. */
  because?: 'draft' | 'stacked';
  /** No push starts it, but marking the PR ready does. */
  onlyOnReady?: boolean;
}

/** What has been reported on a PR's head, beside what should be. */
export interface CiSurvey extends Reports {
  pull: LivePull;
  missing: Missing[];
  /** The checks of workflows and of known providers, and not those of bots. */
  own: Check[];
  /** Other providers that have a file here, and have said nothing of this commit or of its base. */
  silent: string[];
  /** The repository has workflows for this PR. */
  expectsActions: boolean;
  /** Something passed that is more than a bot. */
  tested: boolean;
}

export interface SurveySubject extends Omit<CiSubject, 'branch'> {
  /** The head is known to have been pushed when the PR was no draft. */
  pushedReady?: boolean;
}

export async function surveyCi(repo: Repo, github: GitHub, pull: LivePull, subject: SurveySubject): Promise<CiSurvey> {
  const setup = await readCiSetup(repo, { ...subject, branch: pull.head.ref });
  // A push to a fork starts its runs there.
  const promised = setup.expected.filter(({ event }) => event !== 'push' || !github.repo.fork);
  const reports = await withEarlierRuns(repo, github, subject.head, promised);
  const { checks, runs } = reports;
  const runOf = (wanted: ExpectedRun) => runFor(wanted, reports);
  const expected = promised.every(runOf) ? promised : await withoutDisabled(github, promised);
  const isOfProvider = (check: Check): boolean => setup.providers.some((provider) => isFrom(provider, check));
  const isCi = (check: Check): boolean => expected.length === 0 || check.app === ACTIONS || isOfProvider(check);
  const tested = checks.some((check) => isCi(check) && check.state === 'green');
  const idle = !tested && checks.every(({ state }) => state === 'green' || state === 'skipped');

  const heedsDrafts = (wanted: ExpectedRun, run: Run): boolean => {
    const skips = checks.some((check) => check.run === run && check.state === 'skipped');
    return run.event !== 'push' && (wanted.readsDraft || (skips && (idle || wanted.callsOutside || wanted.passedOver)));
  };
  const doubted = expected.flatMap((wanted) => {
    const run = runOf(wanted);
    return run && !subject.pushedReady && heedsDrafts(wanted, run) ? run : [];
  });
  // A run keeps its event, so even when it is run again it takes the PR for a draft.
  const readyAt = doubted.length > 0 ? await readReadyTime(github, pull) : 0;
  const drafted = doubted.filter(({ createdAt }) => createdAt < readyAt);

  const isMissing = (wanted: ExpectedRun): boolean => {
    if (!runs) return !checks.some(({ app, state }) => app === ACTIONS && state !== 'skipped');
    const run = runOf(wanted);
    return !run || drafted.includes(run);
  };
  const skippedElsewhere = idle && !subject.pushedReady ? checks.filter(({ run }) => !run) : [];
  const unheard = setup.providers.filter((provider) => !checks.some((check) => isFrom(provider, check)));
  const inUse = await providersInUse(repo, github, setup.fork, unheard);
  const current = pull.draft ? checks : checks.filter(({ run }) => !run || !drafted.includes(run));
  return {
    ...reports,
    pull,
    checks: current,
    own: current.filter((check) => check.run || isOfProvider(check)),
    missing: [
      ...expected.filter(isMissing).map((wanted) => missingRun(wanted, pull, runOf(wanted))),
      ...inUse.map(({ name }) => ({ name })),
      ...skippedElsewhere
        .filter(({ conclusion }) => conclusion === 'skipped')
        .map(({ name }): Missing => ({ name, because: pull.draft ? 'draft' : undefined })),
    ],
    silent: unheard.filter((provider) => !inUse.includes(provider)).map(({ name }) => name),
    expectsActions: expected.length > 0,
    tested,
  };
}

function missingRun({ path, onPush, onReady, passedOver }: ExpectedRun, pull: LivePull, drafted?: Run): Missing {
  const missing = { name: basename(path), onlyOnReady: !onPush };
  // Marking the PR ready may have started it.
  if (onReady && !pull.draft) return missing;
  if (passedOver) return { ...missing, because: 'stacked' };
  return drafted || !onPush ? { ...missing, because: 'draft' } : missing;
}

const workflowsSchema = z.array(z.object({ path: z.string(), state: z.string() }));

// A fork that has never turned Actions on lists none.
async function withoutDisabled({ octokit, at }: GitHub, expected: ExpectedRun[]): Promise<ExpectedRun[]> {
  const listed = await optional(octokit.paginate(octokit.actions.listRepoWorkflows, { ...at, per_page: 100 }));
  if (!listed) return expected;
  const active = workflowsSchema.parse(listed).filter(({ state }) => state === 'active');
  return expected.filter(({ path }) => active.some((workflow) => workflow.path === path));
}
