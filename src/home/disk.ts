import { existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';

/** Below this no job starts, which leaves room for the record and for Temporal's database. */
export const LEAST_BYTES = 100e6;

export function freeBytes(folder: string): number {
  if (!existsSync(folder)) return freeBytes(dirname(folder));
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** The folders whose disks a night writes to: the checkout, its worktrees' and our state. */
export const foldersOf = ({ repo, home }: { repo: string; home: string }): string[] => [repo, dirname(repo), home];

/** One of a night's folders whose disk is full. */
export const fullFolder = (night: { repo: string; home: string }): string | undefined =>
  foldersOf(night).find((folder) => freeBytes(folder) < LEAST_BYTES);

/** For a step that would fail for want of space. Its activity is tried again once there is room. */
export function assertRoom(night: { repo: string; home: string }): void {
  const folder = fullFolder(night);
  if (folder) throw new Error(`The disk that holds ${folder} is full.`);
}
