import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isOpen, type NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { locateRepo } from '../git/locate.js';
import { type Checkout, isPresent } from '../home/checkouts.js';
import { ifExists } from '../home/files.js';
import { type Env, homeDir } from '../home/paths.js';
import { runnerOf } from '../home/running-nights.js';
import { type RecordFile, recordFileFor } from '../record/files.js';
import { readRecord, reloadRecord, unlessDamaged } from '../record/store.js';
import { readLaunch, shellOfService, stoppedFile } from '../service/files.js';
import { isRunnable } from '../service/launch.js';
import { reviveService } from '../service/revive.js';

const POLL_MS = 50;
const PULSE_MS = 1000;

/** A night's record on each change, and at least once a second, until the caller stops. A dead service is revived. */
export async function* watchNight(first: NightRecord, env: Env): AsyncGenerator<NightRecord> {
  const checkout = await locateRepo(checkoutOf(first), env);
  let [record, version, lastPulse] = [first, '', 0];
  for (let pause = POLL_MS; ; await sleep(pause)) {
    const began = performance.now();
    const file = await recordFileFor(checkout, first.log);
    const now = await versionOf(file);
    const quiet = now === version;
    const stored = quiet ? undefined : await readRecord(checkout, file).catch(unlessDamaged);
    // However large the record, reading it takes a small share of a core.
    pause = Math.max(POLL_MS, (performance.now() - began) * 9);
    if (quiet && Date.now() - lastPulse < PULSE_MS) continue;
    // A reopened night's file holds its earlier ending until the worker first writes.
    if (stored && !first.earlierIds?.includes(stored.id)) record = stored;
    [version, lastPulse] = [now, Date.now()];
    yield record;
    if (quiet) await keepGoing(checkout, record, env);
  }
}

export const checkoutOf = ({ log }: NightRecord): string => dirname(dirname(log));

export const deadNight = (): Refusal =>
  new Refusal(
    "Nothing runs this night any more: its state folder is gone or out of this machine's sight, or the repository is a copy.",
    'To close it and keep its work, run: nightshift stop',
  );

/** Revives the service of an open night, and refuses for one that nothing could run. */
export async function keepGoing(checkout: Checkout, record: NightRecord, env: Env): Promise<void> {
  if (!isOpen(record)) return;
  if (!isPresent(checkout))
    throw new Refusal(`${checkout.repo} was moved or deleted.`, 'Where it is now, run: nightshift status');
  const runner = await runnerOf(checkout, record, homeDir(env));
  if (runner.is === 'service') await revive(await shellOfService(env, runner.profile.home));
  // It may have closed since the record was read.
  else if (isOpen(await reloadRecord(checkout, record))) throw deadNight();
}

async function revive(env: Env): Promise<void> {
  if (existsSync(stoppedFile(env))) return;
  const launch = await readLaunch(env);
  if (launch && isRunnable(launch) && homeDir(launch.env) === homeDir(env)) await reviveService(env);
  else await (await import('../service/ensure.js')).ensureService(env);
}

async function versionOf({ stored, copies }: RecordFile): Promise<string> {
  const stats = await Promise.all([stored, ...copies].map((file) => ifExists(stat(file))));
  return stats.map((found) => found && `${found.ino}:${found.mtimeMs}`).join();
}
