import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { createServer, type Server, type Socket } from 'node:net';
import { endianness } from 'node:os';
import { promisify } from 'node:util';
import { messageOf } from '../domain/refusal.js';
import { ifExists } from '../home/files.js';
import { note } from './logs.js';
import { loopback } from './ports.js';

const MAX_CONNECTIONS = 512;
// The kernel writes its table piece by piece, and may miss a row while others come and go.
const READINGS = 3;

/** A server for a loopback port. It drops every connection, unread, that a process of another account has made. */
export function ownersServer(take: (socket: Socket) => void): Server {
  const server = createServer({ allowHalfOpen: true, noDelay: true, pauseOnConnect: true }, async (socket) => {
    socket.on('error', () => {});
    const isOwn = await isOwnConnection(socket).catch((error) => note(`Who connects is unknown: ${messageOf(error)}`));
    if (isOwn) take(socket);
    else socket.destroy();
  });
  server.maxConnections = MAX_CONNECTIONS;
  return server;
}

async function isOwnConnection({ remoteAddress, remotePort, localPort }: Socket): Promise<boolean> {
  if (remoteAddress !== loopback || !remotePort || !localPort) return false;
  return (process.platform === 'linux' ? isOwnInProc : isOwnByLsof)(remotePort, localPort);
}

/** Root counts too: it can read the database anyway, and relays a Windows browser into WSL. */
export async function isOwnInProc(from: number, to: number): Promise<boolean> {
  for (let reading = 0; reading < READINGS; reading++) {
    const uid = (await ownerIn('tcp', from, to)) ?? (await ownerIn('tcp6', from, to));
    if (uid !== undefined) return uid === process.getuid?.() || uid === 0;
  }
  return false;
}

/** 127.0.0.1 as the tables write it, which for an IPv6 socket is ::ffff:127.0.0.1. */
const LOOPBACK_IN =
  endianness() === 'LE'
    ? { tcp: '0100007F', tcp6: '0000000000000000FFFF00000100007F' }
    : { tcp: '7F000001', tcp6: '00000000000000000000FFFF7F000001' };

async function ownerIn(table: 'tcp' | 'tcp6', from: number, to: number): Promise<number | undefined> {
  const end = (port: number): string => `${LOOPBACK_IN[table]}:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  const rows = ((await ifExists(readFile(`/proc/net/${table}`, 'utf8'))) ?? '').split('\n');
  const row = rows.find((line) => line.includes(`: ${end(from)} ${end(to)} `));
  const [uid, , inode] = row?.trim().split(/\s+/).slice(7) ?? [];
  // A socket that its process has closed has no inode, and may be listed as root's.
  return inode && inode !== '0' ? Number(uid) : undefined;
}

export async function isOwnByLsof(from: number, to: number): Promise<boolean> {
  const args = ['-nPw', '-a', '-u', String(process.getuid?.()), `-iTCP:${from}`, '-Fn'];
  // It always finds our own end of the connection, so any status but 0 is a failure.
  const { stdout } = await promisify(execFile)('lsof', args, { env: { PATH: '/usr/sbin:/usr/bin' }, timeout: 30_000 });
  return stdout.split('\n').includes(`n${loopback}:${from}->${loopback}:${to}`);
}
