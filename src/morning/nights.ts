import { openRecord } from '../client/find-night.js';
import { Lease } from '../client/lease.js';
import { withTemporal } from '../client/temporal.js';
import { isOpen, type NightRecord, type TaskRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import type { Profile } from '../home/profile.js';
import { latestRecord, readRecords, reloadRecord } from '../record/store.js';
import { awaitsReview } from '../report/words.js';
import type { User } from './user.js';

// While a night is open, its worker alone writes its record and its branches.

/** The nights' records, oldest first. The last may still be open, if it only waits for reviews. */
export async function restingRecords(profile: Profile): Promise<NightRecord[]> {
  const records = await readRecords(profile);
  const latest = (await openRecord(profile, profile.env)) ?? (await latestRecord(profile));
  if (latest && latest.status !== 'waiting') assertClosed(latest);
  return records;
}

/** A record as it is stored now, which must be closed. */
export async function readClosed(profile: Profile, record: NightRecord): Promise<NightRecord> {
  const stored = await reloadRecord(profile, record);
  assertClosed(stored);
  return stored;
}

/** What `endWait` adds to a plan that the user is asked about. */
export const endWaitLines = (records: NightRecord[]): string[] =>
  records.some(isOpen) ? ['End the night, which only waits for reviews. The next one takes them over'] : [];

/** Closes the one of these nights that waits, if any. Refuses if its tasks are then not what the user was shown. */
export async function endWait(
  profile: Profile,
  records: NightRecord[],
  command: string,
  user: Pick<User, 'tell'>,
): Promise<void> {
  const waiting = records.find(isOpen);
  if (!waiting) return;
  const by = `nightshift ${command}, while it waited for reviews`;
  await withTemporal(profile.env, (temporal) =>
    new Lease(temporal, waiting.temporal.workflowId, profile).awaitFree({ handOver: true, by }),
  );
  const { status, tasks } = await readClosed(profile, waiting);
  waiting.status = status;
  if (tasks.some(awaitsReview))
    user.tell(
      `The night no longer waits for its reviews, and the next one takes them over.\nTo wait for a task's review today: nightshift retry TASK`,
    );
  const shown = new Set(waiting.tasks.map(stateOf));
  const changed = tasks.find((task) => !shown.has(stateOf(task)));
  if (changed) throw new Refusal(`A late review has just changed task ${changed.number}.`, 'Run it again.');
}

const stateOf = ({ number, status, head }: TaskRecord): string => `${number} ${status} ${head}`;

function assertClosed(record: NightRecord): void {
  if (isOpen(record))
    throw new Refusal(
      `The night is still ${record.status}, and may yet change its branches.`,
      'Wait for its end, or run: nightshift stop',
    );
}
