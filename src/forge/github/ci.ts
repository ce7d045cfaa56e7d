import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { messageOf, Refusal } from '../../domain/refusal.js';
import type { GitHub } from './connect.js';
import { refusedWith } from './errors.js';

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
      log: job && at < LOGS ? await jobLogTail(github, job).then((log) => log || said, withoutLog(said)) : said,
    }));
  return { state: stateOf(checks), failed: await Promise.all(failed) };
}

// Logs expire, need a permission of their own and come from another host. The failure is worth telling without.
const withoutLog = (said: string) => (error: unknown) =>
  `${said}\nIts log could not be read: ${messageOf(error)}`.trim();

/** One failure makes it red, even while others run. */
export const stateOf = (checks: Pick<Check, 'state'>[]): CiState =>
  (['red', 'pending', 'green'] as const).find((worst) => checks.some(({ state }) => state === worst)) ?? 'none';

/** Refuses when a failure could be hidden from the token. */
export async function listChecks(github: GitHub, ref: string): Promise<Check[]> {
  let hidden: Refusal | undefined;
  const unlessHidden = (error: unknown): Check[] => {
    if (refusedWith(error, 403))
      hidden = new Refusal(error.message, 'Give the token read access to checks and commit statuses.');
    // An older server has no such endpoint.
    else if (!refusedWith(error, 404, 405, 410)) throw error;
    return [];
  };
  const lists = await Promise.all(
    [checkRuns(github, ref), statuses(github, ref)].map((list) => list.catch(unlessHidden)),
  );
  if (hidden && stateOf(lists.flat()) !== 'red') throw hidden;
  return lists.flat();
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
  const runs = z.array(runSchema).parse(await listed);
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
  const response = await github.octokit.repos.getCombinedStatusForRef({ ...github.at, ref, page, per_page: 100 });
  const checks = statusesSchema.parse(response.data).statuses.map(
    ({ context, state, description }): Check => ({
      name: context,
      state: STATES[state] ?? 'pending',
      said: description ?? '',
    }),
  );
  return checks.length < 100 ? checks : [...checks, ...(await statuses(github, ref, page + 1))];
}

const KEPT = 1_000_000;
const SHOWN = 8000;

/** The lines of an Actions job's log that lead up to its last error. */
async function jobLogTail({ octokit, at }: GitHub, job: number): Promise<string> {
  let log = '';
  const request = { parseSuccessResponseBody: false };
  const { data } = await octokit.actions.downloadJobLogsForWorkflowRun({ ...at, job_id: job, request });
  for await (const chunk of (data as ReadableStream).pipeThrough(new TextDecoderStream())) {
    log += chunk;
    if (log.length > 2 * KEPT) log = log.slice(-KEPT);
  }
  const lines = stripVTControlCharacters(log)
    .replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '')
    .split(/\r?\n/);
  // After the error comes only the runner's cleanup.
  const end = lines.findLastIndex((line) => line.startsWith('##[error]')) + 1 || lines.length;
  const tail = lines.slice(Math.max(0, end - 150), end).join('\n');
  // A cut line could hold half a secret, which no redactor would know.
  return tail.length > SHOWN ? tail.slice(-SHOWN).replace(/^.*\n?/, '') : tail;
}
