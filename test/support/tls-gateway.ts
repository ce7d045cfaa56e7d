import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeCleanup, tempDir } from './repo.js';

const UNAUTHENTICATED = { ':status': 200, 'content-type': 'application/grpc', 'grpc-status': 16 };

/** Stands before a Temporal server as a hosted one's front does: TLS, and an API key or else a client certificate. */
export async function startGateway(upstream, apiKey) {
  const folder = tempDir();
  const files = await makeCertificates(folder);
  const [ca, cert, key] = [files.ca, files.server, files.key].map((file) => readFileSync(file));
  const server = createSecureServer({ ca, cert, key, requestCert: true, rejectUnauthorized: false });
  const sessions = [connect(`http://${upstream}`).on('error', () => {})];
  const admitted = new Set();
  server.on('session', (session) => sessions.push(session));
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    const by = headers.authorization === `Bearer ${apiKey}` ? 'key' : stream.session.socket.authorized && 'certificate';
    if (!by) return stream.respond({ ...UNAUTHENTICATED, 'grpc-message': 'Who are you' }, { endStream: true });
    admitted.add(`${by} ${headers[':path'].split('/').at(-1)}`);
    forward(stream, sessions[0].request({ ...headers, ':scheme': 'http', authorization: undefined }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  beforeCleanup(() => {
    for (const session of sessions) session.destroy();
    server.close();
  });
  return { address: `127.0.0.1:${server.address().port}`, files, admitted };
}

function forward(stream, request) {
  let trailers = {};
  stream.on('close', () => request.close(8)).pipe(request);
  request.on('error', () => stream.close(2));
  request.on('trailers', (sent) => {
    trailers = sent;
  });
  request.on('response', (headers) => {
    if (stream.closed || stream.destroyed) return;
    if (headers['grpc-status']) return stream.respond(headers, { endStream: true });
    stream.respond(headers, { waitForTrailers: true });
    request.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
  });
}

async function makeCertificates(cwd) {
  const openssl = (line) => execa('openssl', line.split(' '), { cwd });
  for (const key of ['ca.key', 'key.pem'])
    await openssl(`genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out ${key}`);
  await openssl('req -x509 -key ca.key -subj /CN=ca -out ca.pem');
  const leaf = 'req -x509 -key key.pem -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE';
  await openssl(`${leaf} -subj /CN=server -addext subjectAltName=DNS:localhost -out server.pem`);
  await openssl(`${leaf} -subj /CN=client -out client.pem`);
  return Object.fromEntries(['ca', 'server', 'client', 'key'].map((name) => [name, join(cwd, `${name}.pem`)]));
}
