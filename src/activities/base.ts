import { fetchBranch } from '../git/remote.js';
import { resolveCommit } from '../git/run.js';
import { saveOpening } from '../preflight/opening.js';
import { baseline } from './baseline.js';
import type { Night } from './night.js';

/** Brings the night to the default branch's present commit, and gives that. With origin away, it stays where it is. */
export async function refreshBase(night: Night): Promise<string> {
  const { profile, opening } = night;
  const { base, remote } = opening.origin;
  const fetched = remote ? await fetchBranch(profile, base.branch).catch(() => base.commit) : undefined;
  const commit = fetched ?? (await resolveCommit(profile, `refs/heads/${base.branch}`)) ?? base.commit;
  await moveBase(night, commit);
  return commit;
}

/** What is installed and which failures are excused both come from the base, so the baseline runs again. */
export async function moveBase(night: Night, commit: string): Promise<void> {
  const { profile, opening, store } = night;
  if (commit === opening.origin.base.commit && commit === store.record.setup.baseline?.commit) return;
  const base = { ...opening.origin.base, commit };
  opening.origin.base = base;
  await saveOpening(profile, opening);
  await store.add(
    `base:${commit}`,
    { type: 'setup', set: { base } },
    { type: 'note', text: `${base.branch} has moved to ${commit.slice(0, 7)}` },
  );
  await baseline(night, 2);
}
