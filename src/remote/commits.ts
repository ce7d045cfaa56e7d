import { fetchBranches } from '../git/remote.js';
import { resolveCommit } from '../git/run.js';
import { complaint } from '../git/unattended.js';
import type { Night } from '../night/night.js';

const TRANSFER_MS = 600_000;

/** Gets the commits that another worker made, which pass through origin. */
export async function fetchShared({ profile, opening, store }: Night, commits: string[]): Promise<void> {
  if (!store.record.tasks.some(({ worker }) => worker)) return;
  for (const commit of commits) {
    if (await resolveCommit(profile, commit)) continue;
    const { exitCode, stderr } = await fetchBranches(
      profile,
      ['nightshift/*', opening.origin.base.branch],
      TRANSFER_MS,
    );
    if (await resolveCommit(profile, commit)) continue;
    const short = commit.slice(0, 7);
    throw new Error(
      exitCode === 0 ? `Origin does not have ${short}.` : `Could not fetch ${short}: ${complaint(stderr)}`,
    );
  }
}
