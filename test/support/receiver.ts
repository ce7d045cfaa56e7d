import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { beforeCleanup } from './repo.js';

/** A loopback server that keeps what it is sent. `answer` gives the status of the nth request; none leaves it open. */
export async function startReceiver(answer = () => 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const status = answer(requests.push({ url: request.url, headers: request.headers, body: await text(request) }));
    if (status) response.writeHead(status, { location: '/elsewhere' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  beforeCleanup(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
