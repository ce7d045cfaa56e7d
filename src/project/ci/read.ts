import type { Base } from '../../boundary/base.js';
import { commandsOfJob } from './commands.js';
import { readGitHubActions } from './github.js';
import { readGitLabCi } from './gitlab.js';
import type { CiCommand } from './job.js';

export interface Ci {
  /** Each job's commands. Those of jobs that could run here come first. */
  jobs: CiCommand[][];
  unread: string[];
  /** The versions that those jobs install, such as `22.x` of `node`. */
  toolchains: { name: string; version: string }[];
}

// Discovery and each choice of toolchains ask about the same base.
const known = new WeakMap<Base, Ci>();

/** What the project's CI runs for a proposed change. */
export async function readCiFiles(files: Base): Promise<Ci> {
  const ci = known.get(files) ?? (await parseCiFiles(files));
  known.set(files, ci);
  return ci;
}

async function parseCiFiles(files: Base): Promise<Ci> {
  const readings = [await readGitHubActions(files), await readGitLabCi(files)];
  const all = readings.flatMap(({ jobs }) => jobs);
  // Most runs of a matrix differ only in what is installed.
  const distinct = [...new Map(all.map((job) => [JSON.stringify(job), job])).values()];
  const jobs = distinct
    .toSorted((a, b) => Number(Boolean(a.obstacle)) - Number(Boolean(b.obstacle)))
    .map(commandsOfJob);
  return {
    jobs: jobs.filter((commands) => commands.length > 0),
    unread: readings.flatMap(({ unread }) => unread),
    toolchains: distinct.flatMap(({ steps, obstacle }) =>
      obstacle ? [] : steps.flatMap(({ toolchain }) => toolchain ?? []),
    ),
  };
}
