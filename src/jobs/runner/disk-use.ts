import { existsSync, lstatSync, readdirSync, type Stats, statfsSync } from 'node:fs';
import { setImmediate as pause } from 'node:timers/promises';
import { addTo } from '../../domain/lists.js';
import type { Bounds } from '../launch.js';
import { inReach, lookAt } from '../policy/resolve.js';
import type { Usage } from './usage.js';

type Folder = Bounds['folders'][number];
type Processes = Pick<Usage, 'written' | 'unlinked'>;

// File systems stamp with a clock that lags by a few milliseconds.
const CLOCK_SLACK_MS = 20;
const COUNTS_WRITES = existsSync('/proc/self/io');
/** What others free on a disk hides as much of what a job takes. A last look allows for this much. */
const HIDDEN_BYTES = 256 * 2 ** 20;

/** The limit that the job has passed on some disk, if any. With no `processes` left, it is the last look. */
export type DiskUse = (processes?: Processes) => Promise<number | undefined>;

/** Follows what a job adds to its folders from now on. They are walked only when it may have passed its limit. */
export function watchDisks(folders: Folder[]): DiskUse {
  const since = Date.now() - CLOCK_SLACK_MS;
  const byDevice = new Map<unknown, Folder[]>();
  for (const folder of folders) addTo(byDevice, lookAt(folder.path)?.dev, folder);
  const disks = [...byDevice.values()].map((onDisk) => watchDisk(onDisk, since));
  return async (processes) => {
    for (const disk of disks) {
      const limit = await disk(processes);
      if (limit !== undefined) return limit;
    }
    return undefined;
  };
}

function watchDisk(folders: Folder[], since: number): DiskUse {
  const limit = Math.min(...folders.map((folder) => folder.limit));
  const freeNow = (): number => {
    const stats = inReach(() => statfsSync(folders[0]?.path ?? '/'));
    return stats ? stats.bfree * stats.bsize : 0;
  };
  const addedTo = async (shared: boolean): Promise<number> => {
    let bytes = 0;
    for (const { path } of folders.filter((folder) => folder.shared === shared))
      await eachFile(path, (stats) => {
        if (stats.ctimeMs >= since) bytes += bytesOf(stats);
      });
    return bytes;
  };
  let before = { free: freeNow(), written: 0 };
  let room = limit;
  return async (processes) => {
    const now = { free: freeNow(), written: Math.max(before.written, processes?.written() ?? 0) };
    room -= Math.max(before.free - now.free, now.written - before.written);
    before = now;
    if (room >= (processes ? 0 : HIDDEN_BYTES)) return undefined;
    const [own, shared] = [await addedTo(false), await addedTo(true)];
    // Another job may have filled a shared folder.
    const used = own + (COUNTS_WRITES ? Math.min(shared, now.written) : shared) + (processes?.unlinked() ?? 0);
    room = Math.max(limit - used, limit / 20);
    return used > limit ? limit : undefined;
  };
}

/** A file with several names counts once in all. */
const bytesOf = (stats: Stats): number => (stats.blocks * 512) / (stats.isFile() ? Math.max(1, stats.nlink) : 1);

/** Follows no link, and lets the runner's other work go on. Paths are bytes, since a name need not be UTF-8. */
async function eachFile(root: string, visit: (stats: Stats) => void): Promise<void> {
  const pending = [Buffer.from(root)];
  for (let path = pending.pop(), count = 1; path; path = pending.pop(), count++) {
    const at = path;
    const stats = inReach(() => lstatSync(at));
    if (stats) visit(stats);
    const names = stats?.isDirectory() ? inReach(() => readdirSync(at, 'buffer')) : [];
    for (const name of names ?? []) pending.push(Buffer.concat([at, Buffer.from('/'), name]));
    if (count % 500 === 0) await pause();
  }
}
