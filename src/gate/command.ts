import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { openBase } from '../boundary/base.js';
import { checkOut, untrackedPaths } from '../git/checkout.js';
import { readNote, writeNote } from '../home/note.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { listJobs } from '../jobs/list.js';
import { bringServices } from '../jobs/services.js';
import { once } from '../project/once.js';
import type { ShellCommand } from '../project/shell.js';
import { cachesOf } from './caches.js';
import { throwIfEnded } from './ended.js';
import { waveredIn } from './flaky.js';
import { failuresOf, type Outcome, passed, runCommand } from './outcome.js';
import type { Bench } from './pool.js';
import { runAdjusted } from './runners/run.js';
import { type Company, takeTurn } from './turns.js';

export interface GateCommand extends ShellCommand {
  timeoutMs: number;
  role: Outcome['role'];
  exclusive?: boolean;
  /** How many it is likely to keep busy. */
  cores?: number;
  /** Whether a red run is worth another, after so many tries. */
  again?: (red: Outcome, tries: number) => boolean;
}

/** Runs a step in a checkout of `commit`, and while it is red and worth it, again with no other check running. */
export async function runGateCommand(
  profile: Profile,
  bench: Bench,
  commit: string,
  name: string,
  step: GateCommand,
): Promise<Outcome> {
  const { command, env, prelude, timeoutMs, role } = step;
  const id = `${bench.id}.${name}`;
  // A reboot takes the services down.
  const [caches] = await Promise.all([cachesOf(bench), bringServices(profile, 'up')]);
  const job = {
    kind: 'check',
    cwd: bench.dir,
    slot: bench.slot,
    command,
    prelude,
    timeoutMs,
    ...caches,
    env,
  } as const;
  const run = (company: Company, id: string) =>
    takeTurn(
      profile.repoId,
      company,
      async () => {
        if (company !== 'any') await awaitLastExclusive(profile, id);
        if (role === 'setup' || role === 'prepare') return runCommand(profile, { ...job, id }, role);
        return runAdjusted(profile, await openBase(profile, commit), { ...job, id }, role);
      },
      () => throwIfEnded(profile, id),
      step.cores,
    );
  let last = await run(step.exclusive ? 'exclusive' : 'any', id);
  const before: Outcome[] = [];
  while (!passed(last) && step.again?.(last, before.length + 1)) {
    const count = before.push(last) > 1 ? before.length : '';
    // A linter that repairs files, or a test that writes its snapshot, would pass on its own edits.
    await once(profile, `${id}.restored${count}`, () => restoreTracked(profile, bench.dir, commit));
    last = await run('alone', `${id}.again${count}`);
  }
  if (before.length === 0) return last;
  const failedFirst = [...new Set(before.flatMap(failuresOf))];
  return { ...last, failedFirst, tries: before.length + 1, wavered: waveredIn([...before, last]) };
}

export async function restoreTracked(profile: Profile, dir: string, commit: string): Promise<void> {
  await checkOut(profile, dir, commit, await untrackedPaths(profile, dir));
}

/** Turns die with their worker, and jobs do not. So an exclusive job also waits for the last one, if that still runs. */
export async function awaitLastExclusive(profile: Profile, id: string): Promise<void> {
  const file = join(nightDir(profile), 'gate', 'exclusive.json');
  const last = await readNote(file, z.string());
  const runs = async (job: string) => (await listJobs(profile, job)).some((each) => each.id === job && each.running);
  while (last && last !== id && (await runs(last))) {
    throwIfEnded(profile, id);
    await sleep(250);
  }
  await writeNote(file, id);
}
