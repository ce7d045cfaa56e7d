import { Agent, type ClientRequest, type OutgoingHttpHeaders, request } from 'node:http';
import { request as requestSecurely } from 'node:https';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { connect, createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { type Address, authorityOf } from './address.js';
import { withFoldersOpened, withSystemRoots } from './roots.js';
import {
  connectViaParentProxy,
  dialDirect,
  proxyAuthHeader,
  type resolveParentProxy,
  selectParentProxyUrl,
  shouldBypassParentProxy,
} from './sandbox-runtime.js';

type Target = Address & { secure: boolean };
export type Upstream = (
  to: Target,
  message: { method: string; path: string; headers: OutgoingHttpHeaders },
) => ClientRequest;

interface Route {
  lookupFor(port: number): LookupFunction;
  parentProxy: ReturnType<typeof resolveParentProxy>;
}

/** Sends requests to registries, through the user's own proxy if they have one, and verifies their certificates. */
export function createUpstream({ lookupFor, parentProxy }: Route, roots: string[]): Upstream {
  let secureContext: SecureContext | undefined;
  const parentFor = ({ host, secure }: Target): URL | undefined =>
    parentProxy && !shouldBypassParentProxy(parentProxy, host)
      ? selectParentProxyUrl(parentProxy, { isHttps: secure })
      : undefined;

  async function dial(to: Target): Promise<Socket> {
    const { host, port } = to;
    const parent = parentFor(to);
    const socket = await (parent ? connectViaParentProxy(parent, host, port) : dialDirect(host, port, lookupFor(port)));
    if (!to.secure) return socket;
    secureContext ??= createSecureContext({ ca: [...rootCertificates, ...withSystemRoots(withFoldersOpened(roots))] });
    return connect({ socket, host, servername: isIP(host) ? undefined : host, secureContext });
  }

  const agentFor = (secure: boolean): Agent =>
    Object.assign(new Agent({ keepAlive: true, timeout: 4000 }), {
      createConnection({ host, port }: Address, done: (error: unknown, socket?: Socket) => void) {
        dial({ host, port, secure }).then((socket) => done(null, socket), done);
      },
    });
  const agents = { plain: agentFor(false), secure: agentFor(true) };

  return (to, { method, path, headers: given }) => {
    const { host, origin } = new URL(`${to.secure ? 'https' : 'http'}://${authorityOf(to)}`);
    const headers = { ...given, host };
    // Proxies commonly refuse a tunnel to any port but 443.
    const parent = to.secure ? undefined : parentFor(to);
    const agent = to.secure ? agents.secure : agents.plain;
    if (!parent) return request({ host: to.host, port: to.port, method, path, headers, agent });
    const login = proxyAuthHeader(parent);
    const { hostname, port } = urlToHttpOptions(parent);
    return (parent.protocol === 'https:' ? requestSecurely : request)({
      ...{ hostname, port, method, path: origin + path },
      headers: { ...headers, ...(login && { 'proxy-authorization': login }) },
    });
  };
}
