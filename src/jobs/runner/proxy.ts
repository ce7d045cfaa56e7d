import type { Server } from 'node:net';
import type { Denial } from '../../domain/briefing.js';
import { hostDenial } from '../denial.js';
import type { Network } from '../launch.js';
import {
  canonicalizeHost,
  createHttpProxyServer,
  createResolvedAddressGuard,
  isValidHost,
  matchesDomainPatternWithPort,
  resolveParentProxy,
} from './sandbox-runtime.js';

const MAX_DENIALS = 50;

/** An HTTP proxy that lets through the allowed hosts, and notes the others in `denials`. */
export function createProxy({ allow, deny, parent }: Network, denials: Denial[], password?: string): Server {
  const note = (denial: Denial): false => {
    if (denials.length < MAX_DENIALS && !denials.some(({ call }) => call === denial.call)) denials.push(denial);
    return false;
  };
  return createHttpProxyServer({
    filter(port, requested) {
      const host = isValidHost(requested) ? canonicalizeHost(requested) : undefined;
      if (!host) return false;
      const matches = (pattern: string): boolean => matchesDomainPatternWithPort(host, port, pattern);
      if (deny.some(matches)) return note({ call: `connect to ${host}:${port}, which is Temporal's` });
      return allow.some(matches) || note(hostDenial(host, port));
    },
    // An allowed name must not lead to this machine or to a cloud's metadata service.
    lookupFor: createResolvedAddressGuard({ allowedDomains: allow, deniedDomains: deny }).lookupFor,
    parentProxy: resolveParentProxy(parent),
    proxyAuthToken: password,
  });
}
