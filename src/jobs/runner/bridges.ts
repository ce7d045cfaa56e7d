import { connect, createServer, type Server } from 'node:net';
import type { Denial } from '../../domain/briefing.js';
import type { Network } from '../launch.js';

/** The filtering proxy, loaded with the first connection: most jobs never make one. */
export function lazyProxy(network: Network, denials: Denial[], password?: string): Server {
  let proxy: Promise<Server> | undefined;
  return createServer({ allowHalfOpen: true }, async (socket) => {
    socket.on('error', () => {});
    proxy ??= import('./proxy.js').then(({ createProxy }) => createProxy(network, denials, password));
    (await proxy).emit('connection', socket);
  });
}

/** Passes each connection on to a loopback port of the machine. */
export function forwardTo(port: number): Server {
  return createServer({ allowHalfOpen: true }, (inside) => {
    const outside = connect({ port, host: 'localhost', autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
    inside.on('error', () => outside.destroy()).pipe(outside);
    outside.on('error', () => inside.destroy()).pipe(inside);
  });
}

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
