import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { AgentOrder } from '../domain/briefing.js';
import type { Role } from '../domain/settings.js';
import { treeOf } from '../git/commit.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { endJobs } from '../jobs/end.js';
import { listJobs } from '../jobs/list.js';

// An upgrade gives a task a new workflow, whose steps have new ids. Each finds the job that did the same before.

const jobsSchema = z.record(
  z.string(),
  /** `step` is absent while the job waits for one to take it over. */
  z.object({ job: z.string(), step: z.string().optional(), head: z.string().optional() }),
);
type Jobs = z.infer<typeof jobsSchema>;

/** A task's review and its challenge ask at once, and both write its file. */
const inTurn = pLimit(1);

/** The id of a step's agent job: its own, unless it takes over one from before an upgrade. */
export const jobFor: typeof claimJob = (...args) => inTurn(claimJob, ...args);

async function claimJob(
  profile: Profile,
  { number, id }: { number: number; id: string },
  role: Role,
  order: AgentOrder,
): Promise<string> {
  const jobs = await read(profile, number);
  const head = 'head' in order ? order.head : undefined;
  const key = 'head' in order ? `${role} ${order.step} ${order.base}` : `${role} unit ${order.units.length}`;
  const last = jobs[key];
  if (last?.step === id) return last.job;
  const adopted = last && !last.step && (await sameTree(profile, last.head, head)) ? last.job : undefined;
  // Never two agents in one worktree.
  if (!adopted && !head) for (const { job, step } of Object.values(jobs)) if (!step) await endJobs(profile, job);
  await writeNote(fileOf(profile, number), { ...jobs, [key]: { job: adopted ?? id, step: id, head } });
  return adopted ?? id;
}

/** Leaves a task's agents running for its next workflow, and ends its other jobs. */
export async function offerJobs(profile: Profile, number: number): Promise<void> {
  const jobs = Object.entries(await read(profile, number));
  await writeNote(fileOf(profile, number), Object.fromEntries(jobs.map(([key, { step: _, ...job }]) => [key, job])));
  for (const { id, running } of await listJobs(profile, `t${number}.`)) {
    if (running && !jobs.some(([, { job }]) => id.startsWith(job))) await endJobs(profile, id);
  }
}

/** For a task that starts afresh after all: ends its agents, and leaves none to take over. */
export async function withdrawJobs(profile: Profile, number: number): Promise<void> {
  for (const { job } of Object.values(await read(profile, number))) await endJobs(profile, job);
  await writeNote(fileOf(profile, number), {});
}

/** Ends the jobs of a prefix, and for a task's also those that it took over or could have. */
export async function endJobsAndAdopted(profile: Profile, prefix: string): Promise<void> {
  const number = /^t(\d+)\./.exec(prefix)?.[1];
  const jobs = number ? Object.values(await read(profile, Number(number))) : [];
  const adopted = jobs.filter(({ job, step }) => job !== step).map(({ job }) => job);
  await Promise.all([prefix, ...adopted].map((each) => endJobs(profile, each)));
}

const sameTree = async (profile: Profile, a?: string, b?: string): Promise<boolean> =>
  a === b || (a !== undefined && b !== undefined && (await treeOf(profile, a)) === (await treeOf(profile, b)));

const fileOf = (profile: Profile, number: number): string => join(nightDir(profile), 'agent-jobs', `${number}.json`);
const read = async (profile: Profile, number: number): Promise<Jobs> =>
  (await readNote(fileOf(profile, number), jobsSchema)) ?? {};
