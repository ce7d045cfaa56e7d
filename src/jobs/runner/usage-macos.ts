import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { sparingly, sum, type Usage } from './usage.js';

const run = async (program: string, args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, { maxBuffer: 2 ** 26 })).stdout;

/** Reads from `ps` what the job that began as process `root` holds. */
export function usageOnMac(root: number): () => Promise<Usage> {
  let members = new Set([root]);
  const footprint = sparingly(async (pids: Set<number>) =>
    footprintIn(await run('/usr/bin/top', ['-l', '1', '-F', '-R', '-stats', 'pid,mem']), pids),
  );
  return async () => {
    const rows = (await run('/bin/ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'rss=']))
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/).map(Number))
      .map(([pid = 0, parent = 0, group = 0, kilobytes = 0]) => ({ pid, parent, group, kilobytes }));
    // One that was the job's stays so when its parent has gone.
    const found = new Set(rows.filter(({ pid, group }) => members.has(pid) || group === root).map(({ pid }) => pid));
    for (const pid of found) for (const row of rows) if (row.parent === pid) found.add(row.pid);
    members = found;
    const resident = 1024 * sum(rows.filter(({ pid }) => found.has(pid)).map(({ kilobytes }) => kilobytes));
    return {
      processes: found.size,
      threads: found.size,
      // Resident memory counts shared pages in each process, and leaves out what macOS has compressed.
      // It stands in where `top` may not run, as inside another sandbox.
      memory: async (limit) => (resident > limit / 4 ? footprint(found).catch(() => resident) : resident),
      scratch: 0,
      written: () => 0,
      unlinked: () => 0,
    };
  };
}

/** From `top`'s lines, such as `4312  1536M+`. */
export const footprintIn = (listing: string, pids: Set<number>): number =>
  sum(
    Array.from(listing.matchAll(/^ *(\d+)\*? +([\d.]+)([BKMGT])/gm), ([, pid, amount, unit = '']) =>
      pids.has(Number(pid)) ? Number(amount) * 1024 ** 'BKMGT'.indexOf(unit) : 0,
    ),
  );
