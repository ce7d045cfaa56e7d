import pLimit, { type LimitFunction } from 'p-limit';
import type { Repo } from './run.js';

const locks = new Map<string, LimitFunction>();

/** Fetches and worktree changes in one repository fail when they overlap, so they take turns. */
export function withRepoLock<T>({ repo }: Repo, action: () => Promise<T>): Promise<T> {
  const lock = locks.get(repo) ?? pLimit(1);
  locks.set(repo, lock);
  return lock(action);
}
