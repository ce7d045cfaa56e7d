import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** The files of a job's own folder, which the job itself cannot see. */
export const jobFiles = (folder: string) => ({
  claim: join(folder, 'job.json'),
  result: join(folder, 'result.json'),
  stdin: join(folder, 'stdin'),
  stdout: join(folder, 'stdout'),
  stderr: join(folder, 'stderr'),
  runnerLog: join(folder, 'runner.log'),
});

/** What lives only as long as the job. It is apart from the state folder because a socket's path must be short. */
export const tempFiles = (temp: string) => ({
  control: join(temp, 'control'),
  placeholders: join(temp, 'placeholders'),
  empty: join(temp, 'empty'),
  files: join(temp, 'files'),
  bridges: join(temp, 'net'),
  tmp: join(temp, 'tmp'),
  cache: join(temp, 'cache'),
});

export const endedMark = (jobs: string, prefix: string): string => join(jobs, '.ended', `${prefix}_`);

/** Whether `endJobs` was ever called for a prefix of this job's id. */
export function wasEnded(folder: string): boolean {
  const id = basename(folder);
  const prefixes = Array.from({ length: id.length + 1 }, (_, length) => id.slice(0, length));
  return prefixes.some((prefix) => existsSync(endedMark(dirname(folder), prefix)));
}
