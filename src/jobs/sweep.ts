import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

/** The variable that every process of a job inherits. Its value is random. */
export const jobMark = (temp: string): { NIGHTSHIFT_JOB: string } => ({ NIGHTSHIFT_JOB: basename(temp) });

/** Kills what is left of a job, also the processes that left its group. */
export function sweep(temp: string): void {
  const mark = `NIGHTSHIFT_JOB=${jobMark(temp).NIGHTSHIFT_JOB}`;
  const killed = new Set<number>();
  // A process may fork between the listing and its death.
  for (let fresh = true; fresh; ) {
    const pids = markedProcesses(mark).filter((pid) => !killed.has(pid));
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

function markedProcesses(mark: string): number[] {
  if (process.platform === 'linux') {
    return readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && carries(pid, mark));
  }
  return execFileSync('/bin/ps', ['-xEww', '-o', 'pid=,command='], {
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
  })
    .split('\n')
    .filter((line) => line.includes(mark))
    .map((line) => Number.parseInt(line, 10));
}

function carries(pid: number, mark: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(mark);
  } catch (error) {
    if (isGoneOrForeign(error)) return false;
    throw error;
  }
}

const isGoneOrForeign = (error: unknown): boolean =>
  ['ESRCH', 'ENOENT', 'EPERM', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '');
