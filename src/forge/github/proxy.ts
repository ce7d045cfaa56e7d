import type { Dispatcher } from 'undici';
import { z } from 'zod';
import type { Env } from '../../home/paths.js';

export const proxySchema = z.object({ httpsProxy: z.string(), noProxy: z.string() });
type ProxySetting = z.infer<typeof proxySchema>;

/** The shell's proxy. Like git, it takes an address with no scheme for http. */
export function proxyOf(env: Env): ProxySetting | undefined {
  const address = env.https_proxy || env.HTTPS_PROXY;
  if (!address) return undefined;
  const httpsProxy = address.includes('://') ? address : `http://${address}`;
  return { httpsProxy, noProxy: env.no_proxy || env.NO_PROXY || '' };
}

/** Plain http never takes the proxy, which could read the token. The library is large, so only a proxy loads it. */
export function fetchThrough(proxy: ProxySetting | undefined): (url: string, init: object) => Promise<unknown> {
  if (!proxy) return fetch;
  let dispatcher: Dispatcher | undefined;
  return async (url, init) => {
    const undici = await import('./undici.js');
    dispatcher ??= new undici.EnvHttpProxyAgent({ ...proxy, httpProxy: '' });
    return undici.fetch(url, { ...init, dispatcher });
  };
}
