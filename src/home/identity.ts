import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { fieldsOfStat } from './proc-stat.js';

/** A pid alone may be a stranger's by now. With its start time it names one process for good. */
export const identitySchema = z.object({ pid: z.number(), started: z.string() });
export type Identity = z.infer<typeof identitySchema>;

export function identify(pid: number): Identity | undefined {
  const started = process.platform === 'linux' ? startInProc(pid) : startByPs(pid);
  return started ? { pid, started } : undefined;
}

export const isSame = (one?: Identity, other?: Identity): boolean =>
  one !== undefined && one.pid === other?.pid && one.started === other.started;

export const isAlive = (identity?: Identity): identity is Identity =>
  identity !== undefined && isSame(identity, identify(identity.pid));

/** Resolves once the process is gone. With a grace, it is first asked to end by itself. */
export async function endProcess(identity: Identity | undefined, graceMs = 0): Promise<void> {
  const deadline = Date.now() + graceMs;
  if (graceMs > 0 && isAlive(identity)) signal(identity.pid, 'SIGTERM');
  while (isAlive(identity)) {
    if (Date.now() >= deadline) signal(identity.pid, 'SIGKILL');
    await sleep(10);
  }
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    // macOS refuses a signal to a group that holds only zombies.
    if (pid > 0 && (error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

function startInProc(pid: number): string | undefined {
  try {
    const fields = fieldsOfStat(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    // A zombie's other threads may still hold its ports and files.
    if (fields[0] === 'Z' && Number(fields[17]) <= 1) return undefined;
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${fields[19]}`;
  } catch (error) {
    // Under `hidepid`, the last two mean another user's process. Running out of files says nothing of this one.
    if (!['ENOENT', 'ESRCH', 'EPERM', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    return undefined;
  }
}

function startByPs(pid: number): string | undefined {
  const { stdout, error } = spawnSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { TZ: 'UTC', LC_ALL: 'C' },
  });
  if (error) throw error;
  return /^[^Z\s]\S*\s+(.+)/.exec(stdout.trim())?.[1];
}
