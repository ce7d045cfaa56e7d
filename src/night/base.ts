import { randomUUID } from 'node:crypto';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Base } from '../domain/record.js';
import { basesOf, distinctBases } from '../domain/record.js';
import { messageOf } from '../domain/refusal.js';
import { fetchBranch } from '../git/remote.js';
import { isAncestor, resolveCommit } from '../git/run.js';
import { saveOpening } from '../preflight/opening.js';
import { baseline } from './baseline.js';
import { earlierNights } from './earlier.js';
import type { Night } from './night.js';

/** A task looks at the base twice, and should not wait long for an origin that is away. Its push does the waiting. */
const LOOK_MS = 20_000;

/** Brings the night to the default branch's present commit, and gives that. With origin away, it stays where it is. */
export const refreshBase = (night: Night): Promise<string> =>
  oneAtATime(night, async () => {
    const base = await presentBase(night);
    await moveBase(night, base);
    return base.commit;
  });

/** As `refreshBase`, but only if the default branch has lost the night's commit. New commits alone can wait. */
export async function followRewrite(night: Night): Promise<void> {
  const present = await presentBase(night, LOOK_MS);
  await oneAtATime(night, async () => {
    const { base } = night.opening.origin;
    const kept = await isAncestor(night.profile, base.commit, present.commit);
    // Another task may have seen a later commit meanwhile.
    await moveBase(night, kept ? base : await presentBase(night, LOOK_MS));
  });
}

/** Whether the default branch has lost this commit. */
export async function wasRewritten(night: Night, commit: string): Promise<boolean> {
  return !(await isAncestor(night.profile, commit, (await presentBase(night, LOOK_MS)).commit));
}

/** What is installed and which failures are excused both come from the base, so the baseline runs again. */
export async function moveBase(night: Night, base: Base): Promise<void> {
  const { profile, opening, store } = night;
  const before = opening.origin.base.commit;
  if (base.commit === before && before === store.record.setup.baseline?.commit) return;
  if (base.commit !== before) {
    const how = (await isAncestor(profile, before, base.commit)) ? 'has moved to' : 'was rewritten, and is now at';
    await store.add(
      `base:${randomUUID()}`,
      { type: 'setup', set: { base } },
      { type: 'note', text: `${base.branch} ${how} ${base.commit.slice(0, 7)}` },
    );
    opening.origin.base = base;
    await saveOpening(profile, opening);
  }
  await baseline(night, 2);
}

/** Every commit that this night or an earlier one has taken for the default branch's. */
export async function knownBases(night: Night): Promise<Base[]> {
  const { base } = night.opening.origin;
  const { bases } = await earlierNights(night);
  return distinctBases([...bases, ...basesOf([night.store.record], base.branch), base]);
}

async function presentBase({ profile, opening, store }: Night, deadlineMs?: number): Promise<Base> {
  const { base, remote } = opening.origin;
  const { branch } = base;
  try {
    const commit = remote ? await fetchBranch(profile, branch, deadlineMs) : undefined;
    if (commit) return { branch, commit };
  } catch (error) {
    const text = `${branch} is taken to be still at ${base.commit.slice(0, 7)}. ${messageOf(error)}`;
    store.mention(`unfetched:${base.commit}`, { type: 'note', text });
    return base;
  }
  // Where origin has deleted or renamed the branch, the local one says nothing of what became of it.
  const commit = base.local || !remote ? await resolveCommit(profile, `refs/heads/${branch}`) : undefined;
  return commit ? { branch, commit, local: true } : base;
}

const turns = new WeakMap<Night, LimitFunction>();

/** No task goes on from a new base before its baseline is in. */
function oneAtATime<T>(night: Night, action: () => Promise<T>): Promise<T> {
  const turn = turns.get(night) ?? pLimit(1);
  turns.set(night, turn);
  return turn(action);
}
