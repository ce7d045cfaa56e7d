import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';

export const loopback = '127.0.0.1';

/** In the order of `State.ports`. We serve `ui` ourselves, in front of the server's own `innerUi`. */
const NAMES = ['grpc', 'ui', 'http', 'metrics', 'innerUi'] as const;
export type Ports = Record<(typeof NAMES)[number], number>;

export const portsByName = (ports: number[]): Ports =>
  Object.fromEntries(NAMES.map((name, index) => [name, ports[index]])) as Ports;

/** Keeps each earlier port that is still free or that the service holds, so the links in old logs go on working. */
export async function choosePorts(earlier: number[], held: number[]): Promise<number[]> {
  const ports: number[] = [];
  const isUsable = async (port: number): Promise<boolean> =>
    !ports.includes(port) && (held.includes(port) ? port === earlier[ports.length] : await isFree(port));
  while (ports.length < NAMES.length) {
    let port = earlier[ports.length];
    // Below the range that the system hands to outgoing connections, which could take one between restarts.
    while (port === undefined || !(await isUsable(port))) port = randomInt(20_000, 32_000);
    ports.push(port);
  }
  return ports;
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer((socket) => socket.destroy());
  if (!(await takePort(server, port))) return false;
  await new Promise((resolve) => server.close(resolve));
  return true;
}

/** False if something else listens there. */
export async function takePort(server: Server, port: number): Promise<boolean> {
  try {
    await once(server.listen(port, loopback), 'listening');
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return false;
    throw error;
  }
}
