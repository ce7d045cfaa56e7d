import { statSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ifExists, namesIn } from '../home/files.js';

// What git leaves behind when it is killed or the power goes.

/** Only one task writes such a file, and a dead worker's last git command is over well within this. */
const OWN_LOCK_MS = 2000;
/** The user's git takes this one too, and packs even a million refs in less. */
const SHARED_LOCK_MS = 15_000;

/** Waits until a lock is released, or so old that nothing can be holding it. */
export async function clearStaleLock(lock: string, staleMs = OWN_LOCK_MS, ...drafts: string[]): Promise<void> {
  for (; ; await setTimeout(50)) {
    const stats = statSync(lock, { throwIfNoEntry: false });
    if (!stats) return;
    if (Math.abs(Date.now() - stats.mtimeMs) < staleMs) continue;
    for (const file of [...drafts, lock]) await rm(file, { force: true });
  }
}

/** Deleting any ref needs this lock, so one that stays would also stop the user's own git. */
export const clearPackedRefsLock = (gitDir: string): Promise<void> =>
  clearStaleLock(join(gitDir, 'packed-refs.lock'), SHARED_LOCK_MS, join(gitDir, 'packed-refs.new'));

/**
 * Removes git's entry for one worktree. `worktree remove` refuses one that is half made, which can fail every fetch
 * meanwhile, and `worktree prune` would drop the user's own missing worktrees too.
 */
export async function unregister(gitDir: string, dir: string): Promise<void> {
  for (const entry of await entriesOf(gitDir, dir)) await rm(entry, { recursive: true, force: true });
}

export async function entriesOf(gitDir: string, dir: string): Promise<string[]> {
  const folder = join(gitDir, 'worktrees');
  // Git names an entry after its folder, with a number if that name is taken.
  const own = basename(dir);
  const names = (await namesIn(folder)).filter((name) => name.startsWith(own) && /^\d*$/.test(name.slice(own.length)));
  const entries: string[] = [];
  for (const entry of names.map((name) => join(folder, name))) {
    const link = (await ifExists(readFile(join(entry, 'gitdir'), 'utf8')))?.trim();
    if (!link || resolve(entry, link) === join(dir, '.git')) entries.push(entry);
  }
  return entries;
}
