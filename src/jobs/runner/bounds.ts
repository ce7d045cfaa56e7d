import { setTimeout as sleep } from 'node:timers/promises';
import type { Launch } from '../launch.js';
import type { Excess } from '../stored.js';
import type { DiskUse } from './disk-use.js';
import type { Output } from './output.js';
import type { Usage } from './usage.js';
import { usageOnLinux } from './usage-linux.js';
import { usageOnMac } from './usage-macos.js';

// On macOS each look starts a program.
const LOOK_MS = process.platform === 'linux' ? 200 : 1000;
const THREADS_PER_PROCESS = 16;

export interface BoundsWatch {
  passed: Promise<void>;
  /** The most processor time that a look has found. */
  cpuMs(): number | undefined;
  /** Once the job's processes are gone: the bound that it passed, also in its last moment. */
  settle(): Promise<Excess | undefined>;
}

/** Tells when the job that began as process `root` holds too much memory, disk or output, or too many processes. */
export function watchBounds(launch: Launch, root: number | undefined, output: Output, disks: DiskUse): BoundsWatch {
  const { memory, memoryReserve, processes, folders } = launch.bounds;
  let found: Excess | undefined;
  let over = false;
  let usage: Usage | undefined;
  let cpuMs: number | undefined;

  const ofOutput = (): Excess | undefined =>
    output.bytes() > launch.bounds.output ? { bound: 'output', limit: launch.bounds.output } : undefined;

  async function ofProcesses(now: Usage): Promise<Excess | undefined> {
    if (now.processes > processes || now.threads > processes * THREADS_PER_PROCESS)
      return { bound: 'processes', limit: processes };
    const disk = Math.max(...folders.map(({ limit }) => limit));
    if (now.scratch > disk) return { bound: 'disk', limit: disk };
    if (memoryReserve !== undefined && process.availableMemory() > memoryReserve) return undefined;
    return (await now.memory(memory)) > memory ? { bound: 'memory', limit: memory } : undefined;
  }

  async function ofDisks(now: Usage | undefined): Promise<Excess | undefined> {
    const limit = await disks(now);
    return limit === undefined ? undefined : { bound: 'disk', limit };
  }

  async function poll(look: () => Promise<Excess | undefined>): Promise<void> {
    while (!found) {
      await sleep(LOOK_MS);
      if (over) return;
      const excess = await look();
      found ??= excess;
    }
  }

  const sample = root && (process.platform === 'linux' ? usageOnLinux(launch, root) : usageOnMac(root));
  let walking: Promise<Excess | undefined> | undefined;
  // Apart, since a walk over a large worktree takes longer than memory takes to fill.
  const polls = [
    poll(async () => {
      usage = sample ? await sample() : undefined;
      if (usage?.cpuMs) cpuMs = Math.max(cpuMs ?? 0, usage.cpuMs);
      return ofOutput() ?? (usage && ofProcesses(usage));
    }),
    poll(async () => {
      walking = usage && ofDisks(usage);
      return walking;
    }),
  ];

  return {
    passed: Promise.race(polls),
    cpuMs: () => cpuMs,
    async settle() {
      over = true;
      return found ?? ofOutput() ?? (await walking) ?? (await ofDisks(undefined));
    },
  };
}
