import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFile } from 'atomically';
import { execa } from 'execa';
import { messageOf, Refusal } from '../domain/refusal.js';
import type { Env } from '../home/paths.js';
import type { Progress } from '../home/tools.js';
import { liveSupervisor } from './claim.js';
import { ensureService } from './ensure.js';
import { saveLaunch } from './files.js';
import { type Programs, planLaunch } from './plan-launch.js';
import { prepareNextStart } from './relocate.js';
import { stopService } from './stop.js';
import { type Unit, unitFor, unitText } from './unit.js';

/** Hands the service to systemd or launchd, so that it comes back after a reboot. Returns the unit's file. */
export async function installService(env: Env, progress?: Progress, programs?: Partial<Programs>): Promise<string> {
  const unit = unitFor(env);
  // Only a service that is known to start is worth starting at every login.
  await ensureService(env, progress, programs);
  const launch = await planLaunch(env, progress, programs);
  await uninstallService(env);
  // A service that was started from a terminal belongs to that login session.
  await stopService(env);
  try {
    await Promise.all([saveLaunch(env, launch), writeFile(unit.file, await unitText(unit, env))]);
    await prepareNextStart(launch);
    await runAll(unit.enable, env);
    for (let tries = 0; tries < 100 && !(await liveSupervisor(env)); tries++) await sleep(50);
  } catch (error) {
    await uninstallService(env);
    throw new Refusal(
      `The service is running, but it could not be set to start at login: ${messageOf(error)}`,
      'Try again from a normal login session, or have your own init system run: nightshift service start',
    );
  } finally {
    await ensureService(env, undefined, programs);
  }
  return unit.file;
}

/** Returns the file that it removed, if there was one. */
export async function uninstallService(env: Env): Promise<string | undefined> {
  const { file, disable } = unitFor(env);
  if (!existsSync(file)) return undefined;
  // The manager may never have loaded it.
  await runAll(disable, env).catch(() => {});
  await rm(file);
  return file;
}

async function runAll(commands: Unit['enable'], env: Env): Promise<void> {
  for (const [program, ...args] of commands) await execa(program, args, { env, extendEnv: false, timeout: 30_000 });
}
