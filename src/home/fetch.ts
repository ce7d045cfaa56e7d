import type { Dispatcher } from 'undici';
import { z } from 'zod';
import type { Env } from './paths.js';

export const proxySchema = z.object({ httpsProxy: z.string(), httpProxy: z.string().optional(), noProxy: z.string() });
type ProxySetting = z.infer<typeof proxySchema>;

/** The shell's proxies. Like git, it takes an address with no scheme for http. */
export function proxyOf(env: Env): ProxySetting | undefined {
  const address = (name: string): string => {
    const given = env[name] || env[name.toUpperCase()] || '';
    return given === '' || given.includes('://') ? given : `http://${given}`;
  };
  const [httpsProxy, httpProxy] = [address('https_proxy'), address('http_proxy')];
  return httpsProxy || httpProxy ? { httpsProxy, httpProxy, noProxy: env.no_proxy || env.NO_PROXY || '' } : undefined;
}

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export type Fetch = (url: string | URL, init: RequestInit) => Promise<Response>;

/** Every HTTP request of our own is sent with this, since Node's `fetch` knows of no proxy. */
export function fetchThrough(proxy: ProxySetting | undefined): Fetch {
  let dispatcher: Dispatcher | undefined;
  return async (url, init) => {
    const target = new URL(url);
    const isPlain = target.protocol === 'http:';
    // Plain http to this machine may carry a token, which a proxy could read.
    if (!proxy || (isPlain ? !proxy.httpProxy || isLoopback(target) : !proxy.httpsProxy)) return fetch(url, init);
    // The library is large, so only a proxy loads it.
    const undici = await import('./undici.js');
    dispatcher ??= new undici.EnvHttpProxyAgent({ ...proxy, httpProxy: proxy.httpProxy ?? '' });
    return undici.fetch(url, { ...(init as object), dispatcher }) as Promise<unknown> as Promise<Response>;
  };
}

/** Why a request failed. `fetch` wraps that, and a proxy's refusal twice, in errors that say nothing. */
export function rootCause(error: unknown): unknown {
  const { cause } = Object(error) as { cause?: unknown };
  return cause ? rootCause(cause) : error;
}
