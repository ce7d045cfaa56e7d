import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { locateRepo } from '../git/locate.js';
import { readNotStarted } from '../home/not-started.js';
import type { NightRequest } from '../home/open.js';
import type { Env } from '../home/paths.js';
import { latestRecord, readRecord, recordFileOf, recordToFollow } from '../home/records.js';

const POLL_MS = 50;
const PULSE_MS = 1000;

/** The latest night's record. It needs no service. */
export const nightStatus = (request: NightRequest): Promise<NightRecord> => findNight(request, latestRecord);

/** The record that a task's number, or an entry's id, refers to. */
export const nightToFollow = (request: NightRequest): Promise<NightRecord> => findNight(request, recordToFollow);

async function findNight({ repo: folder, env }: NightRequest, choose: typeof latestRecord): Promise<NightRecord> {
  const { repo } = await locateRepo(folder, env);
  const record = await choose(repo);
  if (record) return record;
  const cause = [await readNotStarted(repo), `No night has run in ${repo} yet.`].filter(Boolean).join('\n');
  throw new Refusal(cause, 'Run: nightshift start');
}

/** A night's record on each change, and at least once a second, until the caller stops. A dead service is revived. */
export async function* watchNight(first: NightRecord, env: Env): AsyncGenerator<NightRecord> {
  const file = recordFileOf(first.log);
  let [record, version, lastPulse] = [first, '', 0];
  let pause = POLL_MS;
  for (; ; await sleep(pause)) {
    pause = POLL_MS;
    const stats = await stat(file).catch(() => undefined);
    const now = stats ? `${stats.ino}:${stats.mtimeMs}` : version;
    const quiet = now === version;
    if (quiet && Date.now() - lastPulse < PULSE_MS) continue;
    const began = performance.now();
    if (!quiet) record = await readRecord(file);
    // However large the record, reading it takes a small share of a core.
    pause = Math.max(POLL_MS, (performance.now() - began) * 9);
    [version, lastPulse] = [now, Date.now()];
    yield record;
    if (quiet) await (await import('../service/revive.js')).reviveService(env);
  }
}
