import { dirname } from 'node:path';
import type { NightRecord } from '../domain/record.js';
import { homeDir, type NightPlace, repoIdOf } from '../home/paths.js';

/** Where a night's jobs are on this machine. */
export const placeOf = ({ id, log }: NightRecord): NightPlace => ({
  home: homeDir(process.env),
  repoId: repoIdOf(dirname(dirname(log))),
  nightId: id,
});

/** The last thing that each running task's agent did, by task number. */
export async function latestActions(record: NightRecord): Promise<Record<number, string>> {
  const running = record.tasks.filter(({ step }) => step);
  if (running.length === 0) return {};
  const [{ latestAction }, { listJobs }] = await Promise.all([
    import('../agents/transcript.js'),
    import('../jobs/list.js'),
  ]);
  const actions = running.map(async ({ number }) => {
    const job = (await listJobs(placeOf(record), `t${number}.`)).findLast(
      ({ kind, running }) => running && kind === 'agent',
    );
    return [number, (job && (await latestAction(job.stdout))) ?? ''] as const;
  });
  return Object.fromEntries(await Promise.all(actions));
}
