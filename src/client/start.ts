import { rm } from 'node:fs/promises';
import { isOpen, type NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { reopened } from '../domain/reopen.js';
import type { Verdict } from '../domain/verdict.js';
import { excludeRecords, hasCommits } from '../git/locate.js';
import { belongingOf } from '../git/team.js';
import { type NightRequest, openProfile } from '../home/open.js';
import { nightDir, repoIdOf } from '../home/paths.js';
import { type Profile, saveProfile } from '../home/profile.js';
import { latestRecord, nextLogFile } from '../home/records.js';
import type { Progress } from '../home/tools.js';
import { saveOpening } from '../preflight/opening.js';
import { runPreflight } from '../preflight/run.js';
import { gatherTonight } from '../preflight/tonight.js';
import { Lease } from './lease.js';
import { openTemporal, type Temporal } from './temporal.js';

export interface StartOptions {
  progress?: Progress;
  onPreflight?: (verdicts: Verdict[]) => void;
  /** Opens the latest record again for this, in place of a new one. */
  reopenFor?: { id: string; request: unknown };
}

/** Runs preflight while the service comes up, then starts the night. Gives its first record; `watchNight` gives the rest. */
export async function startNight(request: NightRequest, options: StartOptions = {}): Promise<NightRecord> {
  const profile = await openProfile(request);
  if (!(await hasCommits(profile)))
    throw new Refusal(
      `${profile.repo} has no commits, so there is nothing to branch from.`,
      'Run: git add -A && git commit',
    );
  const connecting = openTemporal(profile.env, options.progress);
  connecting.catch(() => {});
  try {
    return await start(profile, connecting, options);
  } catch (error) {
    if (error instanceof Refusal) await rm(nightDir(profile), { recursive: true, force: true });
    throw error;
  } finally {
    // A service that is half started could not be stopped.
    await connecting.catch(() => {});
  }
}

async function start(
  profile: Profile,
  connecting: Promise<Temporal>,
  { progress = () => {}, onPreflight, reopenFor }: StartOptions,
): Promise<NightRecord> {
  // The same user on the same checkout holds the same lease, whichever home or service they use.
  const [{ owner }, latest] = await Promise.all([belongingOf(profile), latestRecord(profile.repo)]);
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
  const earlier = reopenFor && (await latestRecord(profile.repo));
  if (earlier) opening.record = reopened(earlier, opening.record);
  else opening.record.log = await nextLogFile(profile.repo, new Date().toLocaleDateString('sv'));
  opening.record.temporal = lease.address();
  await Promise.all([excludeRecords(profile.gitDir), saveProfile(profile), saveOpening(profile, opening)]);
  await lease.take(profile, reopenFor && [reopenFor]);
  return opening.record;
}

export function refusalOf(verdicts: Verdict[]): Refusal {
  const refused = verdicts.filter(({ verdict }) => verdict === 'refuse');
  return new Refusal(refused.map(({ text }) => text).join('\n'), refused.map(({ repair }) => repair).join('\n'));
}
