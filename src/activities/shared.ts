import { fetchBranches } from '../git/remote.js';
import { resolveCommit } from '../git/run.js';
import type { Night } from './night.js';

const TRANSFER_MS = 600_000;

/** Gets the commits that another worker made, which pass through origin. */
export async function fetchShared({ profile, opening, store }: Night, commits: string[]): Promise<void> {
  if (!store.record.tasks.some(({ worker }) => worker)) return;
  for (const commit of commits) {
    if (await resolveCommit(profile, commit)) continue;
    await fetchBranches(profile, ['nightshift/*', opening.origin.base.branch], TRANSFER_MS);
    if (!(await resolveCommit(profile, commit))) throw new Error(`Origin does not have ${commit.slice(0, 7)}.`);
  }
}
