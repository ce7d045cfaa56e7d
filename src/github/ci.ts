import { z } from 'zod';
import type { GitHub } from './connect.js';
import { optional } from './errors.js';
import { jobLogTail } from './job-log.js';

type CiState = 'none' | 'pending' | 'green' | 'red';

/** A check run or a commit status. */
export interface Check {
  name: string;
  state: Exclude<CiState, 'none'>;
  /** What it says of itself. */
  said: string;
  /** Its job, when GitHub Actions ran it. */
  job?: number;
}

export interface Ci {
  state: CiState;
  /** Not yet redacted. Only the first few have their job's log. */
  failed: { name: string; log: string }[];
}

const LOGS = 3;

/** What CI says of a commit, with the end of each failing check's log. */
export async function readCi(github: GitHub, head: string): Promise<Ci> {
  const checks = await listChecks(github, head);
  const failed = checks
    .filter(({ state }) => state === 'red')
    .map(async ({ name, said, job }, at) => ({
      name,
      log: (job && at < LOGS && (await jobLogTail(github, job))) || said,
    }));
  return { state: stateOf(checks), failed: await Promise.all(failed) };
}

/** One failure makes it red, even while others run. */
export const stateOf = (checks: Pick<Check, 'state'>[]): CiState =>
  (['red', 'pending', 'green'] as const).find((worst) => checks.some(({ state }) => state === worst)) ?? 'none';

export async function listChecks(github: GitHub, ref: string): Promise<Check[]> {
  return (await Promise.all([checkRuns(github, ref), statuses(github, ref)])).flat();
}

const text = z.string().nullish();
const runSchema = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: text,
  app: z.object({ slug: text }).nullish(),
  output: z.object({ title: text, summary: text, text }).nullish(),
});

// `action_required` waits for a person, and no repair of the code would help.
const STATES: Record<string, Check['state']> = {
  ...{ success: 'green', neutral: 'green', skipped: 'green' },
  ...{ failure: 'red', error: 'red', timed_out: 'red', startup_failure: 'red', cancelled: 'red' },
};

async function checkRuns({ octokit, at }: GitHub, ref: string): Promise<Check[]> {
  const listed = octokit.paginate(octokit.checks.listForRef, { ...at, ref, per_page: 100 });
  const runs = z.array(runSchema).parse((await optional(listed)) ?? []);
  // A workflow that starts twice for one commit often cancels its first run.
  const rerun = new Set(runs.filter(({ conclusion }) => conclusion !== 'cancelled').map(({ name }) => name));
  return runs
    .filter(({ name, conclusion }) => conclusion !== 'cancelled' || !rerun.has(name))
    .map(({ id, name, conclusion, app, output }) => ({
      name,
      state: STATES[conclusion ?? ''] ?? 'pending',
      said: [output?.title, output?.summary, output?.text].filter(Boolean).join('\n').slice(0, 4000),
      job: app?.slug === 'github-actions' ? id : undefined,
    }));
}

const statusesSchema = z.object({
  statuses: z.array(z.object({ context: z.string(), state: z.string(), description: text })),
});

// The combined state is no use: it is `pending` when there is no status at all.
async function statuses(github: GitHub, ref: string, page = 1): Promise<Check[]> {
  const response = await optional(
    github.octokit.repos.getCombinedStatusForRef({ ...github.at, ref, page, per_page: 100 }),
  );
  const checks = (response ? statusesSchema.parse(response.data).statuses : []).map(
    ({ context, state, description }): Check => ({
      name: context,
      state: STATES[state] ?? 'pending',
      said: description ?? '',
    }),
  );
  return checks.length < 100 ? checks : [...checks, ...(await statuses(github, ref, page + 1))];
}
