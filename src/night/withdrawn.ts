import { heldBy, withdrawnCommits } from '../git/withdrawn.js';
import { knownBases } from './base.js';
import { earlierNights } from './earlier.js';
import type { Night } from './night.js';

/** The commits that were taken off the default branch, as of the last fetch. */
export const withdrawnFromBase = async (night: Night): Promise<Set<string>> =>
  withdrawnCommits(night.profile, night.opening.origin.base.branch, await knownBases(night));

/** Those of them that a commit of this task holds. The work of its own stack does not count. */
export async function withdrawnIn(night: Night, number: number, commit: string, all?: Set<string>): Promise<string[]> {
  const withdrawn = all ?? (await withdrawnFromBase(night));
  return withdrawn.size === 0 ? [] : heldBy(night.profile, commit, withdrawn, await keysOfStack(night, number));
}

/** The heads of the earlier nights' branches that a task builds on. One that tonight has moved is taken where it is now. */
export async function foundationsOf(night: Night, number: number): Promise<string[]> {
  const { foundations } = await night.assignment(number);
  const present = async ({ branch, head }: (typeof foundations)[number]): Promise<string> => {
    const tonights = night.store.record.tasks.find((task) => task.branch === branch && !task.step)?.head;
    return tonights && (await withdrawnIn(night, number, head)).length > 0 ? tonights : head;
  };
  return Promise.all(foundations.map(present));
}

async function keysOfStack(night: Night, number: number): Promise<string[]> {
  const { tasks } = await earlierNights(night);
  const stack = new Set([number]);
  const keys: string[] = [];
  for (const each of stack) {
    const { key, dependsOn } = night.task(each);
    const { foundations } = await night.assignment(each);
    keys.push(key, ...foundations.flatMap(({ branch }) => tasks.get(branch)?.key ?? []));
    for (const parent of dependsOn) stack.add(parent);
  }
  return keys;
}
