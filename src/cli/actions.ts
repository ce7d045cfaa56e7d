import { dirname } from 'node:path';
import type { NightRecord } from '../domain/record.js';
import { homeDir, type NightPlace, repoIdOf } from '../home/paths.js';
import type { Redactor } from '../secrets/redact.js';

export const repoOf = ({ log }: NightRecord): string => dirname(dirname(log));

/** Where a night's jobs are on this machine. */
export const placeOf = (record: NightRecord, nightId = record.id): NightPlace => ({
  home: homeDir(process.env),
  repoId: repoIdOf(repoOf(record)),
  nightId,
});

/** An open night's own profile knows the secrets of the shell that started it. After that, this shell's must do. */
export async function redactorOf(record: NightRecord): Promise<Redactor> {
  const [{ loadProfile }, { openProfile }, { createRedactor }] = await Promise.all([
    import('../home/profile.js'),
    import('../home/open.js'),
    import('../secrets/redact.js'),
  ]);
  return createRedactor(
    await loadProfile(placeOf(record)).catch(() => openProfile({ repo: repoOf(record), env: process.env })),
  );
}

let redactor: Promise<Redactor> | undefined;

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
    const action = job && (await latestAction(job.stdout));
    if (!action) return [];
    redactor ??= redactorOf(record);
    return [[number, (await redactor).text(action)] as const];
  });
  return Object.fromEntries((await Promise.all(actions)).flat());
}
