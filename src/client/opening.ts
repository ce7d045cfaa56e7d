import { isOpen, type NightRecord } from '../domain/record.js';
import { reopened } from '../domain/reopen.js';
import { refusalOf } from '../domain/verdict.js';
import { excludeRecords } from '../git/locate.js';
import { belongingOf } from '../git/team.js';
import { repoIdOf } from '../home/paths.js';
import { type Profile, saveProfile } from '../home/profile.js';
import { latestRecord, nextLogFile, recordToFollow } from '../home/records.js';
import { saveOpening } from '../preflight/opening.js';
import { runPreflight } from '../preflight/run.js';
import { gatherTonight } from '../preflight/tonight.js';
import { Lease, refuseOtherHome } from './lease.js';
import type { StartOptions } from './start.js';
import type { Temporal } from './temporal.js';

/** Runs preflight while the service comes up, then takes the lease. */
export async function openNight(
  profile: Profile,
  connecting: Promise<Temporal>,
  { progress = () => {}, onPreflight, reopenFor }: StartOptions,
): Promise<NightRecord> {
  // The same user on the same checkout holds the same lease, whichever home they reach that server from.
  const [{ owner }, latest] = await Promise.all([belongingOf(profile), latestRecord(profile.repo)]);
  if (latest) await refuseOtherHome(profile, latest);
  const workflowId = latest && isOpen(latest) ? latest.temporal.workflowId : `night-${repoIdOf(profile.repo, owner)}`;
  const leasing = connecting.then((temporal) => new Lease(temporal, workflowId, profile.repo));
  leasing.catch(() => {});
  const status = latest?.status;
  // No ping is paid for by a start that is bound to be refused.
  if (status === 'running' || status === 'paused') await (await leasing).awaitFree({ handOver: false });

  const { verdicts, opening } = await runPreflight(profile, progress, { always: reopenFor !== undefined });
  onPreflight?.(verdicts);
  if (!opening) throw refusalOf(verdicts);

  const lease = await leasing;
  if (await lease.awaitFree({ handOver: true })) {
    // The night before may have got further since its record was read.
    opening.tonight = (await gatherTonight(profile, opening.origin, opening.github)).tonight;
  }
  const earlier = reopenFor && (await recordToFollow(profile.repo));
  if (earlier) opening.record = reopened(earlier, opening.record);
  // After nights with no task, it goes on in new files, so that it is the latest again.
  if (!earlier || earlier.id !== latest?.id)
    opening.record.log = await nextLogFile(profile.repo, new Date().toLocaleDateString('sv'));
  Object.assign(opening.record, { temporal: lease.address(), home: profile.home });
  await Promise.all([excludeRecords(profile.gitDir), saveProfile(profile), saveOpening(profile, opening)]);
  await lease.take(profile, reopenFor && [reopenFor]);
  return opening.record;
}
