import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import pLimit from 'p-limit';
import * as z from 'zod/mini';
import { Refusal } from '../domain/refusal.js';
import { bounded } from '../home/current-step.js';
import { readTail } from '../home/files.js';
import { type Identity, identify, identitySchema, isAlive, signal } from '../home/identity.js';
import { readNote, writeNote } from '../home/note.js';
import { type NightPlace, nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { interruption, throwIfInterrupted } from './interrupt.js';
import { hostsOf } from './launch.js';

// Output goes to a file, since a daemon would hold a pipe open. The status is for a worker that takes over.
const SCRIPT = 'sh -c "$1" > "$2.log" 2>&1; status=$?; echo $status > "$2.status"; exit $status';

const runSchema = z.object({ boot: z.string(), shell: z.optional(identitySchema) });

const inTurn = pLimit(1);

/** Runs the user's own `services` command once a boot, in their checkout and outside the sandbox. What `up` starts lives on. */
export async function bringServices(profile: Profile, way: 'up' | 'down'): Promise<void> {
  const command = profile.settings.services?.[way];
  const stem = fileOf(profile, way);
  if (!command || (way === 'down' && !existsSync(fileOf(profile, 'up.log'))) || (await lastRun(stem)).succeeded) return;
  // `doctor` beside a running night uses that night's services, and must not take them down.
  if ((await hostsOf(profile)).some(holdsServices)) return;
  const turn = inTurn(async () => {
    const { shell } = await lastRun(stem);
    for (const end = Date.now() + profile.settings.limits.check; isAlive(shell) && Date.now() < end; ) await sleep(100);
    if (!(await lastRun(stem)).succeeded) await run(profile, way, command);
  });
  // It may wait for an earlier run of the command, and then for its own.
  await bounded(turn, 2 * profile.settings.limits.check, { shared: true });
}

async function run(profile: Profile, way: 'up' | 'down', command: string): Promise<void> {
  const stem = fileOf(profile, way);
  await mkdir(nightDir(profile), { recursive: true, mode: 0o700 });
  await rm(`${stem}.status`, { force: true });
  if (way === 'up') throwIfInterrupted();
  const shell = execa('sh', ['-c', SCRIPT, 'sh', command, stem], {
    cwd: profile.repo,
    env: profile.env,
    extendEnv: false,
    stdio: 'ignore',
    detached: true,
    timeout: profile.settings.limits.check,
    cancelSignal: way === 'up' ? interruption() : undefined,
    reject: false,
  });
  await writeNote(`${stem}.json`, { boot: currentBoot(), shell: shell.pid && identify(shell.pid) });
  const { failed, timedOut, isCanceled, shortMessage } = await shell;
  if (!failed) return;
  // Only the outer shell was ended, and the user's command is in its group.
  if ((timedOut || isCanceled) && shell.pid) signal(-shell.pid, 'SIGTERM');
  const output = existsSync(`${stem}.log`) ? await readTail(`${stem}.log`, 1500) : shortMessage;
  throw new Refusal(
    `services.${way} ${timedOut ? 'did not end within limits.check' : 'failed'}: ${output}`,
    `Check that \`${command}\` works and returns.`,
  );
}

/** The last run of one of the commands, unless the machine has restarted since. */
async function lastRun(stem: string): Promise<{ shell?: Identity; succeeded: boolean }> {
  const { boot, shell } = (await readNote(`${stem}.json`, runSchema)) ?? {};
  const status = await readNote(`${stem}.status`, z.number());
  return { shell, succeeded: status === 0 && boot === currentBoot() };
}

// The first process is as old as the boot, or as the container.
const currentBoot = (): string => identify(1)?.started ?? '';

const holdsServices = (night: NightPlace): boolean =>
  existsSync(fileOf(night, 'up.log')) && !existsSync(fileOf(night, 'down.log'));

const fileOf = (night: NightPlace, name: string): string => join(nightDir(night), `services-${name}`);
