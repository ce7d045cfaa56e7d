import { existsSync } from 'node:fs';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { Refusal } from '../domain/refusal.js';
import { type NightPlace, nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { hostsOf } from './hosts.js';

/** Runs the user's own `services` command once, in their checkout and outside the sandbox. What `up` starts lives on. */
export async function bringServices(profile: Profile, way: 'up' | 'down'): Promise<void> {
  const command = profile.settings.services?.[way];
  const file = (name: string): string => fileOf(profile, name);
  if (!command || existsSync(file(`${way}.done`)) || (way === 'down' && !existsSync(file('up.log')))) return;
  // `doctor` beside a running night uses that night's services, and must not take them down.
  if ((await hostsOf(profile)).some(holdsServices)) return;
  await mkdir(nightDir(profile), { recursive: true, mode: 0o700 });
  // A file, not a pipe, which a daemon would hold open.
  const log = await open(file(`${way}.log`), 'w');
  const { failed, timedOut } = await execa('sh', ['-c', command], {
    cwd: profile.repo,
    env: profile.env,
    extendEnv: false,
    stdio: ['ignore', log.fd as 1, log.fd as 2],
    detached: true,
    timeout: profile.settings.limits.check,
    reject: false,
  }).finally(() => log.close());
  if (!failed) return writeFile(file(`${way}.done`), '');
  const output = (await readFile(file(`${way}.log`), 'utf8')).trim().slice(-1500);
  throw new Refusal(
    `services.${way} ${timedOut ? 'did not end within limits.check' : 'failed'}: ${output}`,
    `Check that \`${command}\` works and returns.`,
  );
}

const holdsServices = (night: NightPlace): boolean =>
  existsSync(fileOf(night, 'up.log')) && !existsSync(fileOf(night, 'down.log'));

const fileOf = (night: NightPlace, name: string): string => join(nightDir(night), `services-${name}`);
