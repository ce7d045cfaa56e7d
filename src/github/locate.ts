import gitUrlParse from 'git-url-parse';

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
