import { totalmem } from 'node:os';
import { resolve } from 'node:path';
import { GB } from '../../domain/size.js';
import { freeBytes } from '../../home/disk.js';
import type { Profile } from '../../home/profile.js';
import { type Bounds, isWithin, type Launch, type Rule } from '../launch.js';
import { trace } from './resolve.js';

/** What one job may take of the machine. `rules` are those that say where it writes. */
export function boundsFor({ settings }: Profile, { cwd, temp }: Pick<Launch, 'cwd' | 'temp'>, rules: Rule[]): Bounds {
  const { memory, processes, disk, output } = settings.limits;
  const written = rules.flatMap((rule) =>
    rule.mode === 'swap' ? rule.target : rule.mode === 'write' ? rule.path : [],
  );
  const paths = [...new Set([temp, ...written].map((path) => trace(resolve(path)).real))];
  const outermost = paths.filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
  const worktree = trace(cwd).real;
  const machine = Math.min(totalmem(), process.constrainedMemory() || totalmem());
  return {
    memory: memory ?? defaultMemory(machine, settings.parallel),
    // A parallel build sizes itself by the whole machine, and harms nothing while there is memory to spare.
    memoryReserve: memory === undefined ? machine / 4 : undefined,
    processes,
    output,
    folders: outermost.map((path) => ({
      path,
      limit: disk ?? defaultDisk(freeBytes(path)),
      shared: path !== worktree && path !== temp,
    })),
  };
}

/** An even share of three quarters of the machine. Jobs seldom peak together, so a small share is rounded up. */
export function defaultMemory(machine: number, parallel: number): number {
  const usable = machine * 0.75;
  return Math.round(Math.max(usable / parallel, Math.min(4 * GB, usable / 2)));
}

const defaultDisk = (free: number): number => Math.min(20 * GB, Math.max(GB, Math.round(free / 2)));
