import { execa } from 'execa';
import gitUrlParse from 'git-url-parse';
import { Refusal } from '../../domain/refusal.js';
import type { Env } from '../../home/paths.js';

export interface Address {
  /** With its port, where that is a web port. */
  host: string;
  owner: string;
  name: string;
}

/** The repository that a remote's URL names. A local path names none. */
export function parseRemote(url: string): Address | undefined {
  if (!/^((https?|git|(git\+)?ssh):\/\/|[^/:]{2,}:(?!\/\/|:))/i.test(url)) return undefined;
  try {
    // The parser needs a user in the short ssh form.
    const { resource, port, owner, name } = gitUrlParse(/^[^@/]+:(?!\/\/)/.test(url) ? `git@${url}` : url);
    if (![owner, name].every((part) => /^[\w.-]+$/.test(part))) return undefined;
    const host = resource.toLowerCase().replace(/^(www|ssh)\.(?=github\.com$)/, '');
    return { host: port && /^https:/i.test(url) ? `${host}:${port}` : host, owner, name };
  } catch {
    return undefined;
  }
}

/** GitHub's own hosts, as against a server that someone else runs. */
export const isCloud = (host: string): boolean => host === 'github.com' || host.endsWith('.ghe.com');

export const apiUrlOf = (host: string): string => (isCloud(host) ? `https://api.${host}` : `https://${host}/api/v3`);

export function hostOf(apiUrl: string): string {
  const { host } = new URL(apiUrl);
  const site = host.replace(/^api\./, '');
  return isCloud(site) ? site : host;
}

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
