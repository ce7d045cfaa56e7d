import type { Profile } from '../home/profile.js';
import { describeExcess } from '../jobs/excess.js';
import { runJob } from '../jobs/run.js';
import type { JobResult, JobSpec } from '../jobs/spec.js';

export type ShellJob = Pick<
  JobSpec,
  'id' | 'kind' | 'cwd' | 'slot' | 'env' | 'access' | 'caches' | 'buildCaches' | 'timeoutMs'
> & {
  command: string;
  /** What `"$@"` stands for. */
  args?: string[];
  /** Lines of shell to run first, which no report shows. */
  prelude?: string;
};

export type ShellCommand = Pick<ShellJob, 'command' | 'env' | 'prelude'>;

// So that `pytest` or `jest` alone finds the project's own copy where the machine has none.
const PRELUDE = 'PATH="$PATH:$PWD/.venv/bin:$PWD/node_modules/.bin"\n';

/** Runs one of the project's commands as a job, and again if a reboot took it. */
export async function runShell(profile: Profile, request: ShellJob): Promise<JobResult> {
  const { command, args = [], prelude = '', ...job } = request;
  const spec = { ...job, argv: ['bash', '-c', PRELUDE + prelude + command, 'bash', ...args], mergeOutput: true };
  let result = await runJob(profile, spec);
  for (let again = 1; result.end === 'lost' && again <= 3; again++)
    result = await runJob(profile, { ...spec, id: `${job.id}.lost${again}` });
  return result;
}

export const succeeded = ({ exitCode }: { exitCode?: number }): boolean => exitCode === 0;

/** Completes "`npm test` …". */
export function howItEnded({ end, exitCode, excess }: Pick<JobResult, 'end' | 'exitCode' | 'excess'>): string {
  if (excess) return describeExcess(excess);
  if (end === 'exited') return `exited with status ${exitCode}`;
  return end === 'timeout' || end === 'silent' ? 'timed out' : 'was killed';
}
