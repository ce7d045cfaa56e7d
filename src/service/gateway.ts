// The program in front of a hidden server: `gateway.js PORT COMMAND…`. It lets its owner through to the gRPC port,
// and the two end together.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { announceGateway, GRPC_SOCKET } from './hiding.js';
import { ownersServer } from './own-connections.js';
import { takePort } from './ports.js';

const [port = '', program = '', ...args] = process.argv.slice(2);
// A log on a full disk is no reason to end.
process.stderr.on('error', () => {});

if (!(await takePort(ownersServer(passOn), Number(port)))) throw new Error(`Port ${port} is taken.`);
spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
await announceGateway(port).catch(console.error);

async function passOn(outside: Socket): Promise<void> {
  const inside = await reachServer();
  if (outside.destroyed) return void inside.destroy();
  inside.on('error', () => outside.destroy()).pipe(outside);
  outside.on('close', () => inside.destroy()).pipe(inside);
}

/** Its socket appears a moment after the port. */
async function reachServer(): Promise<Socket> {
  for (; ; await sleep(20)) {
    const socket = connect({ path: GRPC_SOCKET, allowHalfOpen: true });
    if (await once(socket, 'connect').catch(() => undefined)) return socket;
  }
}
