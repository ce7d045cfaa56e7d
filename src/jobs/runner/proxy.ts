import { createServer, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Denial } from '../../domain/briefing.js';
import { hostDenial } from '../denial.js';
import type { Network, Registries } from '../launch.js';
import { type Address, addressOf, isSameAddress } from './address.js';
import { createDownloads, type Downloads } from './downloads.js';
import {
  canonicalizeHost,
  createHttpProxyServer,
  createResolvedAddressGuard,
  isValidHost,
  matchesDomainPatternWithPort,
  resolveParentProxy,
} from './sandbox-runtime.js';
import { createUpstream } from './upstream.js';

const MAX_DENIALS = 50;

/** An HTTP proxy that lets through the allowed hosts, and a registry's downloads alone. It notes the rest in `denials`. */
export function createProxy(network: Network, denials: Denial[], password?: string): (socket: Socket) => void {
  const { registries } = network;
  // The library can look inside TLS too, but it then tunnels whatever is not TLS, and ignores the user's proxy.
  const tunnels = createHttpProxyServer({
    filter(port, requested) {
      const host = isValidHost(requested) ? canonicalizeHost(requested) : undefined;
      if (!host) return false;
      const denial = refusalOf(network, { host, port });
      if (denial) note(denials, denial);
      return !denial && !isRegistry(registries, { host, port });
    },
    ...routeOf(network),
    proxyAuthToken: password,
  });
  let downloads: Downloads | undefined;
  /** What serves a request for a registry. Any other request is the library's, which also words the refusals. */
  const downloadsFor = (request: IncomingMessage, to: Address): Downloads | undefined => {
    if (!registries || !isRegistry(registries, to) || refusalOf(network, to) || !knows(request, password)) return;
    downloads ??= downloadsOf(network, registries, denials);
    return downloads;
  };
  const server = createServer({ requestTimeout: 0 })
    .on('connect', (request: IncomingMessage, socket: Socket, head: Buffer) => {
      const to = addressOf(`https://${request.url}`);
      const registry = to && downloadsFor(request, to);
      if (!registry) return void tunnels.emit('connect', request, socket, head);
      socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      socket.unshift(head);
      registry.accept(socket, to);
    })
    .on('request', (request, response) => {
      const to = addressOf(request.url ?? '');
      const registry = to && downloadsFor(request, to);
      if (registry) registry.answer(request, response, to, new URL(request.url ?? '').protocol === 'https:');
      else tunnels.emit('request', request, response);
    });
  return (socket) => server.emit('connection', socket);
}

/** Stands in for a registry on a loopback port, since clients never ask a proxy for their own machine. */
export function createRegistryPort(
  port: number,
  network: Network,
  registries: Registries,
  denials: Denial[],
): (socket: Socket) => void {
  const downloads = downloadsOf(network, registries, denials);
  return (socket) => downloads.accept(socket, { host: 'localhost', port });
}

const downloadsOf = (network: Network, registries: Registries, denials: Denial[]): Downloads =>
  createDownloads(registries, createUpstream(routeOf(network), registries.roots), (denial) => note(denials, denial));

const routeOf = ({ allow, deny, parent }: Network) => ({
  // An allowed name must not lead to this machine or to a cloud's metadata service.
  lookupFor: createResolvedAddressGuard({ allowedDomains: allow, deniedDomains: deny }).lookupFor,
  parentProxy: resolveParentProxy(parent),
});

function refusalOf({ allow, deny }: Network, { host, port }: Address): Denial | undefined {
  const matches = (pattern: string): boolean => matchesDomainPatternWithPort(host, port, pattern);
  if (deny.some(matches)) return { call: `connect to ${host}:${port}, which is Temporal's` };
  return allow.some(matches) ? undefined : hostDenial(host, port);
}

const isRegistry = (registries: Registries | undefined, to: Address): boolean =>
  registries !== undefined &&
  (registries.public.includes(to.host) ||
    registries.private.some((entry) => isSameAddress(addressOf(`https://${entry}`), to)));

function knows({ headers }: IncomingMessage, password: string | undefined): boolean {
  const login = Buffer.from(headers['proxy-authorization']?.split(' ')[1] ?? '', 'base64').toString();
  return password === undefined || login.endsWith(`:${password}`);
}

function note(denials: Denial[], denial: Denial): void {
  if (denials.length < MAX_DENIALS && !denials.some(({ call }) => call === denial.call)) denials.push(denial);
}
