import { existsSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Below this no job starts, which leaves room for the record and for Temporal's database. */
export const MIN_BYTES = 100e6;
const RESERVE_BYTES = 8e6;

export function freeBytes(folder: string): number {
  if (!existsSync(folder)) return freeBytes(dirname(folder));
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** The folders whose disks a night writes to: the checkout, its worktrees' and our state. */
export const foldersOf = ({ repo, home }: { repo: string; home: string }): string[] => [repo, dirname(repo), home];

/** One of a night's folders whose disk is full. */
export const fullFolder = (night: { repo: string; home: string }): string | undefined =>
  foldersOf(night).find((folder) => freeBytes(folder) < MIN_BYTES);

/** For a step that would fail for want of space. Its activity is tried again once there is room. */
export function assertRoom(night: { repo: string; home: string }): void {
  const folder = fullFolder(night);
  if (folder) throw new Error(`The disk that holds ${folder} is full.`);
}

/** Holds some space in a folder while its disk has room, and gives it up when that is full, so that we can say so. */
export function tendReserve(folder: string): void {
  if (freeBytes(folder) < MIN_BYTES) releaseReserve(folder);
  else if (existsSync(folder) && !existsSync(reserveFile(folder)))
    writeFileSync(reserveFile(folder), Buffer.alloc(RESERVE_BYTES));
}

export const releaseReserve = (folder: string): void => rmSync(reserveFile(folder), { force: true });

const reserveFile = (folder: string): string => join(folder, '.reserve');
