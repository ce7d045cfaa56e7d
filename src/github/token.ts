import { execa } from 'execa';
import { Refusal } from '../domain/refusal.js';
import type { Env } from '../home/paths.js';
import { isCloud } from './locate.js';

const CLOUD = ['GH_TOKEN', 'GITHUB_TOKEN'];
const SERVER = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN', ...CLOUD];

/** Only for a host that is known to be GitHub. */
export const tokenFromEnv = (host: string, env: Env): string | undefined =>
  (isCloud(host) ? CLOUD : SERVER).map((name) => env[name]?.trim()).find(Boolean);

/** The login that `gh` has stored for exactly this host. */
export async function tokenFromGh(host: string, env: Env): Promise<string | undefined> {
  const { exitCode, stdout, timedOut } = await execa('gh', ['auth', 'token', `--hostname=${host}`], {
    // Given these, gh would hand one back for any host at all.
    env: { ...env, ...Object.fromEntries(SERVER.map((name) => [name, undefined])) },
    extendEnv: false,
    stdin: 'ignore',
    timeout: 10_000,
    reject: false,
  });
  // Any other failure is gh's way to say that it has no login, or there is no gh.
  if (timedOut)
    throw new Refusal(`gh did not give its login for ${host} within 10 s.`, 'Unlock its keyring, or set GH_TOKEN.');
  return (exitCode === 0 && stdout.trim()) || undefined;
}
