import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { writeFile } from 'atomically';
import { ifExists } from '../home/files.js';
import { identify, identitySchema, isAlive } from '../home/identity.js';
import type { Env } from '../home/paths.js';
import { privateTemp } from '../home/private-temp.js';
import { findTool, SANDBOX_TOOLS } from '../home/tools.js';
import type { Launch } from './files.js';
import type { Ports } from './ports.js';

// The embedded server opens seven ports and asks nobody who they are. So on Linux it gets a network of its own, and
// two of its ports are joined to Unix sockets in the service's folder.

export type HidingTools = Record<(typeof SANDBOX_TOOLS)[number], string>;

/** Relative to the service's folder, whose path may be too long for a socket. */
export const [GRPC_SOCKET, UI_SOCKET] = ['grpc.sock', 'ui.sock'];

const ISOLATION = ['--unshare-user', '--unshare-net', '--unshare-pid', '--die-with-parent', '--dev-bind', '/', '/'];

// A connection that comes while the server starts waits for it. A server that loses a socket ends, to be restarted.
const JOIN = `socat=$1
join() {
  "$socat" -b 65536 "UNIX-LISTEN:$1,fork,unlink-early,backlog=512" "TCP4:127.0.0.1:$2,nodelay,retry=500,interval=0.02" 2>/dev/null
  echo "socat no longer listens on $1: it ended with status $?." >&2
  kill -KILL $$
}
join ${GRPC_SOCKET} "$2" &
join ${UI_SOCKET} "$3" &
shift 3; exec "$@"`;

/** The programs that hide the server, if this machine has them and lets them. */
export async function findHidingTools(env: Env): Promise<HidingTools | undefined> {
  if (process.platform !== 'linux') return undefined;
  const [bwrap, socat] = await Promise.all(SANDBOX_TOOLS.map((name) => findTool(name, env)));
  if (!bwrap || !socat) return undefined;
  // Preflight says why the sandbox does not work, and how to repair that.
  return promisify(execFile)(bwrap, [...ISOLATION, socat, '-V'], { env, cwd: '/', timeout: 60_000 }).then(
    () => ({ bwrap, socat }),
    () => undefined,
  );
}

export const gatewayProgram = ({ supervisor }: Launch): string => join(dirname(supervisor), 'gateway.js');

export function hiddenCommand(launch: Launch, { bwrap, socat }: HidingTools, ports: Ports, server: string[]): string[] {
  const [grpc, ui] = [String(ports.grpc), String(ports.innerUi)];
  const inside = ['/bin/sh', '-c', JOIN, 'sh', socat, grpc, ui, ...server];
  return [launch.node, gatewayProgram(launch), grpc, bwrap, ...ISOLATION, '--', ...inside];
}

/** Tells this account's other homes and guests that the port leads to a hidden server. */
export const announceGateway = (port: string): Promise<void> =>
  writeFile(gatewayFile(port), JSON.stringify(identify(process.pid)), { fsync: false });

export async function isOwnGateway(address: string): Promise<boolean> {
  const port = /^127\.0\.0\.1:(\d+)$/.exec(address)?.[1];
  const text = port && (await ifExists(readFile(gatewayFile(port), 'utf8')));
  return Boolean(text && isAlive(identitySchema.parse(JSON.parse(text))));
}

const gatewayFile = (port: string): string => join(privateTemp(), `gateway-${port}`);
