import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

/** The variable that every process of a job inherits. Its value is random. */
export const jobMark = (temp: string): { NIGHTSHIFT_JOB: string } => ({ NIGHTSHIFT_JOB: basename(temp) });

/** Kills what is left of a job, also the processes that left its group. */
export function sweep(temp: string): void {
  const killed = new Set<number>();
  // A process may fork between the listing and its death.
  for (let fresh = true; fresh; ) {
    const pids = markedProcesses(temp).filter((pid) => !killed.has(pid));
    for (const pid of pids) {
      killed.add(pid);
      kill(pid);
    }
    fresh = pids.length > 0;
  }
}

export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (!isGoneOrForeign(error)) throw error;
  }
}

function markedProcesses(temp: string): number[] {
  if (process.platform === 'linux') {
    return readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && carriesMark(pid, temp));
  }
  return execFileSync('/bin/ps', ['-xEww', '-o', 'pid=,command='], {
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
  })
    .split('\n')
    .filter((line) => line.includes(markText(temp)))
    .map((line) => Number.parseInt(line, 10));
}

const markText = (temp: string): string => `NIGHTSHIFT_JOB=${jobMark(temp).NIGHTSHIFT_JOB}`;

/** On Linux. */
export function carriesMark(pid: number, temp: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(markText(temp));
  } catch (error) {
    if (isGoneOrForeign(error)) return false;
    throw error;
  }
}

export const isGoneOrForeign = (error: unknown): boolean =>
  ['ESRCH', 'ENOENT', 'EPERM', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '');
