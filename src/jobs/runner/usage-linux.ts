import { readdirSync, readFileSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fieldsOfStat } from '../../home/proc-stat.js';
import type { Launch } from '../launch.js';
import { carriesMark, isGoneOrForeign } from '../sweep.js';
import { sparingly, sum, type Usage } from './usage.js';

const TMPFS = 0x01021994;
const SECOND_LOOK_MS = 50;
/** Where `statOf` has a process's user and system time, and those of the children that it has waited for. */
const CPU_TIMES = [11, 15] as const;
const TICK_MS = 10;

/** Reads from /proc what the job that began as process `root` holds. It needs no cgroup, and so no privilege. */
export function usageOnLinux({ temp, sandbox }: Launch, root: number): () => Usage {
  /** Each process of the machine is looked at once. */
  const known = new Map<number, boolean>([[root, true]]);
  /** The first process in the sandbox, through which its mounts are seen. */
  let init: number | undefined;

  function belongs(pid: number): boolean | undefined {
    if (known.has(pid) || pid === 0) return known.get(pid) ?? false;
    const [, parent, , session] = statOf(pid);
    if (parent === undefined) return undefined;
    if (parent === root) init ??= pid;
    // In the sandbox, an orphan's new parent is the job's too.
    const answer = session === root || (!sandbox && carriesMark(pid, temp)) || belongs(parent);
    if (answer !== undefined) known.set(pid, answer);
    return answer;
  }

  const scratchFolders = [
    '/dev',
    ...(sandbox?.rules ?? []).flatMap(({ mode, path }) => (mode === 'scratch' ? path : [])),
  ];
  const proportional = sparingly(
    async ({ pids, scratch, limit }: { pids: number[]; scratch: number; limit: number }) => {
      const first = totalOf(pids.map(shareOf), scratch);
      if (first <= limit) return first;
      // Between vfork and exec, a child shows all of its parent's memory as its own.
      await sleep(SECOND_LOOK_MS);
      return totalOf(pids.map(shareOf), scratch);
    },
  );

  return () => {
    const all = new Set(readdirSync('/proc').map(Number));
    for (const pid of known.keys()) if (!all.has(pid)) known.delete(pid);
    const pids = [...all].filter((pid) => pid > 0 && belongs(pid));
    const statuses = pids.map((pid) => readProc(pid, 'status'));
    const scratch = sandbox && init ? sum(scratchFolders.map((path) => usedIn(`/proc/${init}/root${path}`, path))) : 0;
    return {
      processes: pids.length,
      threads: sum(statuses.map((status) => numberIn(status, 'Threads'))),
      scratch,
      cpuMs: TICK_MS * sum(pids.flatMap((pid) => statOf(pid).slice(...CPU_TIMES))),
      async memory(limit) {
        const resident = totalOf(statuses.map(residentIn), scratch);
        return resident > limit ? proportional({ pids, scratch, limit }) : resident;
      },
      written: () => sum(pids.map((pid) => numberIn(readProc(pid, 'io'), 'write_bytes'))),
      unlinked: () => sum([...new Map(pids.flatMap(unlinkedFiles)).values()]),
    };
  };
}

/** Starts a process that the kernel picks first when memory runs out, before the service and the user's programs. */
export function asFirstToGo<T>(start: () => T): T {
  const before = readProc('self', 'oom_score_adj');
  const set = (score: string): void => {
    try {
      writeFileSync('/proc/self/oom_score_adj', score);
    } catch {
      // Some containers forbid it. The bound on memory holds without it.
    }
  };
  set('1000');
  try {
    return start();
  } finally {
    set(before);
  }
}

interface Share {
  own: number;
  shared: number;
}

/** Pages of files on disk are left out, since the kernel can drop them. */
const residentIn = (status: string): Share => ({
  own: bytesIn(status, 'RssAnon') + bytesIn(status, 'VmSwap'),
  shared: bytesIn(status, 'RssShmem'),
});

/** A page that several processes share is divided among them. It takes far longer to read. */
function shareOf(pid: number): Share {
  const rollup = readProc(pid, 'smaps_rollup');
  if (!rollup) return residentIn(readProc(pid, 'status'));
  // Older kernels do not tell the kinds of page apart.
  const own = bytesIn(rollup, rollup.includes('Pss_Anon') ? 'Pss_Anon' : 'Pss') + bytesIn(rollup, 'SwapPss');
  return { own, shared: bytesIn(rollup, 'Pss_Shmem') };
}

/** A file in /dev/shm that is mapped is both shared memory and scratch. */
const totalOf = (shares: Share[], scratch: number): number =>
  sum(shares.map(({ own }) => own)) + Math.max(sum(shares.map(({ shared }) => shared)), scratch);

/** Nothing if that is the machine's own folder, as it is until the sandbox has been set up. */
const usedIn = (inside: string, outside: string): number =>
  ifVisible(() => {
    if (statSync(inside).dev === statSync(outside, { throwIfNoEntry: false })?.dev) return 0;
    const { type, blocks, bfree, bsize } = statfsSync(inside);
    return type === TMPFS ? (blocks - bfree) * bsize : 0;
  }) ?? 0;

const unlinkedFiles = (pid: number): [string, number][] =>
  (ifVisible(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap((fd): [string, number][] => {
    const stats = ifVisible(() => statSync(`/proc/${pid}/fd/${fd}`));
    return stats?.isFile() && stats.nlink === 0 ? [[`${stats.dev}:${stats.ino}`, stats.blocks * 512]] : [];
  });

/** None for a process that is gone. */
function statOf(pid: number): number[] {
  const stat = readProc(pid, 'stat');
  return stat ? fieldsOfStat(stat).map(Number) : [];
}

const numberIn = (text: string, field: string): number =>
  Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0);

const bytesIn = (text: string, field: string): number => 1024 * numberIn(text, field);

const readProc = (pid: number | 'self', name: string): string =>
  ifVisible(() => readFileSync(`/proc/${pid}/${name}`, 'latin1')) ?? '';

function ifVisible<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isGoneOrForeign(error)) return undefined;
    throw error;
  }
}
