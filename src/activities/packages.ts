import { PACKAGES_TOPIC } from '../domain/accept.js';
import type { NightEvent } from '../domain/events.js';
import { concernOf, type PackageReceipt, packagesOfConcern } from '../domain/packages.js';
import type { TaskRecord } from '../domain/record.js';
import type { TaskStep } from '../domain/task.js';
import { existingCommits } from '../git/history.js';
import type { Night } from '../night/night.js';
import { packageReceipt } from '../packages/receipt.js';
import { fetchShared } from '../remote/index.js';
import { firstOf } from '../report/words.js';

/** Records the packages that a finished task adds or moves, and tells the user of those that are worth a look. */
export async function recordPackages(night: Night, { id, number }: TaskStep): Promise<void> {
  const task = night.task(number);
  const { head, baseCommit: base, pushed } = task;
  if (!head || !base) return;
  if (pushed) await fetchShared(night, [head]);
  // A guest's commits are here once it has pushed them.
  if ((await existingCommits(night.profile, [base, head])).length < 2) return;
  const commits = { trusted: night.opening.origin.base.commit, base, head };
  const packages = task.packages?.commit === head ? task.packages : await packageReceipt(night.profile, commits);
  if (!packages && !task.packages) return;
  const set = { packages: packages ?? null };
  await night.store.add(`${id}:packages`, { type: 'task', task: number, set }, needOf(task, packages));
}

function needOf({ number: task, acceptedPackages }: TaskRecord, receipt: PackageReceipt | undefined): NightEvent {
  const concerning = receipt ? packagesOfConcern(receipt, acceptedPackages) : [];
  if (!receipt || concerning.length === 0) return { type: 'resolved', task, topic: PACKAGES_TOPIC };
  const list = firstOf(concerning, 10, (moved) => `${moved.name} ${moved.to} ${concernOf(moved, receipt.at)}`);
  const text = `Look at these packages before you merge: ${list.join('; ')}.`;
  return { type: 'needsYou', task, topic: PACKAGES_TOPIC, text };
}
