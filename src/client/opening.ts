import { continueIds } from '../domain/ids.js';
import type { NightRecord } from '../domain/record.js';
import { refusalOf, type Verdict, warn } from '../domain/verdict.js';
import { excludeRecords } from '../git/locate.js';
import { belongingOf } from '../git/team.js';
import { isSameFolder, repositoryId } from '../home/checkouts.js';
import { type Profile, saveProfile } from '../home/profile.js';
import { runningNights } from '../home/running-nights.js';
import type { Overrides } from '../home/settings.js';
import type { Progress } from '../home/tools.js';
import { withJobsUntilInterrupt } from '../jobs/clear-up.js';
import { saveOpening } from '../preflight/opening.js';
import { runPreflight } from '../preflight/run.js';
import { gatherTonight } from '../preflight/tonight.js';
import { nextLogFile } from '../record/files.js';
import { reopened, withRun } from '../record/reducer.js';
import { latestRecord, readNights, readRecords, recordToFollow } from '../record/store.js';
import type { Temporal } from '../service/connect.js';
import { closeDeadNights } from './dead-night.js';
import { openRecord } from './find-night.js';
import { Lease, refuseOtherHome } from './lease.js';

/** Runs preflight while the service comes up, then takes the lease. */
export async function openNight(
  profile: Profile,
  connecting: Promise<Temporal>,
  { progress = () => {}, onPreflight, reopen }: StartOptions,
  { parallel, adversarial }: Overrides = {},
): Promise<NightRecord> {
  const [open, { damaged }] = await Promise.all([openRecord(profile, profile.env), readNights(profile)]);
  if (open) await refuseOtherHome(profile, open);
  const leasing = connecting.then(async (temporal) => {
    await closeDeadNights(profile, profile.home, temporal);
    return new Lease(temporal, await workflowIdOf(profile), profile);
  });
  leasing.catch(() => {});
  // No ping is paid for by a start that is bound to be refused.
  if (open) await (await leasing).awaitFree({ handOver: false });

  const preflight = await withJobsUntilInterrupt(profile, () => runPreflight(profile, progress, { always: reopen }));
  const { opening } = preflight;
  const warnings = damaged.map(({ message, repair }) => warn(message, repair));
  const verdicts = [...preflight.verdicts, ...warnings];
  onPreflight?.(verdicts);
  if (!opening) throw refusalOf(verdicts);
  // The profile cannot tell these two from the settings that they override.
  opening.record.setup.flags = { ...opening.record.setup.flags, parallel, adversarial };

  const lease = await leasing;
  if (await lease.awaitFree({ handOver: true })) {
    // The night before may have got further since its record was read.
    opening.tonight = (await gatherTonight(profile, opening.origin, opening.forge)).tonight;
  }
  const earlier = reopen ? await recordToFollow(profile) : undefined;
  if (earlier) opening.record = reopened(earlier, opening.record);
  continueIds(opening.record, await readRecords(profile));
  // After nights with no task, it goes on in new files, so that it is the latest again.
  if (!earlier || earlier.id !== (await latestRecord(profile))?.id)
    opening.record.log = await nextLogFile(profile, new Date().toLocaleDateString('sv'));
  Object.assign(opening.record, { temporal: lease.address(), home: profile.home });
  await Promise.all([excludeRecords(profile.gitDir), saveProfile(profile), saveOpening(profile, opening)]);
  const runId = await lease.take(opening);
  return { ...opening.record, temporal: withRun(opening.record.temporal, runId) };
}

/** The same user on the same repository holds the same lease, whichever home they reach that server from. */
async function workflowIdOf(profile: Profile): Promise<string> {
  const open = await openRecord(profile, profile.env);
  if (open) return open.temporal.workflowId;
  const usual = `night-${repositoryId(profile, (await belongingOf(profile)).owner)}`;
  // A repository that was moved away from this path may still be running its night under that id.
  for (const { repoId, gitDir, nightId } of await runningNights(profile.home))
    if (repoId === profile.repoId && !(await isSameFolder(gitDir, profile.gitDir))) return `${usual}-after-${nightId}`;
  return usual;
}

export interface StartOptions {
  progress?: Progress;
  onPreflight?: (verdicts: Verdict[]) => void;
  /** Opens the latest record again for a request, in place of a new one. */
  reopen?: boolean;
}
