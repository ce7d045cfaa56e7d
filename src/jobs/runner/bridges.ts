import { connect, createServer, type Server, type Socket } from 'node:net';
import type { Denial } from '../../domain/briefing.js';
import { LOOPBACK_NAMES, type Network } from '../launch.js';

/** The filtering proxy. */
export const lazyProxy = (network: Network, denials: Denial[], password?: string): Server =>
  lazyServer(() => import('./proxy.js').then(({ createProxy }) => createProxy(network, denials, password)));

/** Loads its handler with the first connection: most jobs never make one. */
function lazyServer(load: () => Promise<(socket: Socket) => void>): Server {
  let handler: ReturnType<typeof load> | undefined;
  return createServer({ allowHalfOpen: true }, async (socket) => {
    socket.on('error', () => {});
    handler ??= load();
    (await handler)(socket);
  });
}

/** Passes each connection on to a loopback port of the machine, or only its downloads if that is a registry's. */
export function forwardTo(port: number, network: Network, denials: Denial[]): Server {
  const { registries } = network;
  if (registries && registryPorts(network).includes(port)) {
    const load = () =>
      import('./proxy.js').then(({ createRegistryPort }) => createRegistryPort(port, network, registries, denials));
    return lazyServer(load);
  }
  return createServer({ allowHalfOpen: true }, (inside) => {
    const outside = connect({ port, host: 'localhost', autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
    inside.on('error', () => outside.destroy()).pipe(outside);
    outside.on('error', () => inside.destroy()).pipe(inside);
  });
}

/** Those of the job's loopback ports that are a registry's. */
export const registryPorts = ({ ports, registries }: Network): number[] =>
  ports.filter((port) => LOOPBACK_NAMES.some((name) => registries?.private.includes(`${name}:${port}`)));

export function proxyEnv(authority: string): Record<string, string> {
  const url = `http://${authority}`;
  const own = 'localhost,127.0.0.1,::1,0.0.0.0';
  return {
    ...{ HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: own },
    ...{ http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: own },
    // Yarn 2 and later read only their own settings.
    ...{ YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url },
  };
}
