import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { beforeCleanup } from './repo.js';

/** A loopback proxy that keeps the hosts it is asked for. Each tunnel leads to the server at `to`, or is refused. */
export async function startProxy(to = undefined) {
  const hosts = [];
  const sockets = [];
  const server = createServer().on('connect', ({ url }, socket) => {
    hosts.push(url);
    sockets.push(socket.on('error', () => {}));
    if (!to) return socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(Number(new URL(to).port), '127.0.0.1').on('error', () => socket.destroy());
    sockets.push(onward);
    socket.pipe(onward).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  beforeCleanup(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { address: `127.0.0.1:${server.address().port}`, hosts };
}
