import { basename } from 'node:path';
import { z } from 'zod';
import type { Repo } from '../../git/run.js';
import { ACTIONS, type Check, type Reports, type Run, readReports } from './checks.js';
import { type CiSubject, readCiSetup } from './ci-setup.js';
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
  /** Other providers that have a file here and have said nothing. The file may be left from long ago. */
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
  const [reports, setup] = await Promise.all([
    readReports(github, subject.head),
    readCiSetup(repo, { ...subject, branch: pull.head.ref }),
  ]);
  const { checks, runs } = reports;
  const runOf = ({ path, event }: ExpectedRun) => runs?.find((run) => run.path === path && run.event === event);
  const expected = setup.expected.every(runOf) ? setup.expected : await withoutDisabled(github, setup.expected);
  const isFrom = (provider: RegExp) => (check: Check) => provider.test(`${check.app} ${check.name}`);
  const isCi = (check: Check): boolean =>
    expected.length === 0 || check.app === ACTIONS || setup.providers.some(({ checks }) => isFrom(checks)(check));
  const tested = checks.some((check) => isCi(check) && check.state === 'green');
  const idle = !tested && checks.every(({ state }) => state === 'green' || state === 'skipped');

  const heedsDrafts = (wanted: ExpectedRun, run: Run): boolean => {
    const skips = checks.some((check) => check.run === run && check.state === 'skipped');
    return run.event !== 'push' && (wanted.readsDraft || (skips && (idle || wanted.callsOutside)));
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
  return {
    ...reports,
    pull,
    checks: pull.draft ? checks : checks.filter(({ run }) => !run || !drafted.includes(run)),
    missing: [
      ...expected.filter(isMissing).map((wanted) => missingRun(wanted, pull, runOf(wanted))),
      ...skippedElsewhere
        .filter(({ conclusion }) => conclusion === 'skipped')
        .map(({ name }): Missing => ({ name, because: pull.draft ? 'draft' : undefined })),
    ],
    silent: setup.providers.filter((provider) => !checks.some(isFrom(provider.checks))).map(({ name }) => name),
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
