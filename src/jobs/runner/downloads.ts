import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { createSecureContext, TLSSocket } from 'node:tls';
import type { Denial } from '../../domain/briefing.js';
import type { Registries } from '../launch.js';
import { type Address, addressOf, authorityOf, isSameAddress } from './address.js';
import { stripHopByHop } from './sandbox-runtime.js';
import type { Upstream } from './upstream.js';

export interface Downloads {
  /** Serves a connection that was meant for a registry. What is neither HTTP nor HTTPS goes nowhere. */
  accept(socket: Socket, to: Address): void;
  /** Serves one request that names a registry by its whole URL. */
  answer(request: IncomingMessage, response: ServerResponse, to: Address, secure: boolean): void;
}

const TLS_HANDSHAKE = 0x16;
// Others can turn a request into another: X-HTTP-Method-Override, X-Forwarded-Host, Upgrade.
const PASSED_HEADER =
  /^(accept(-\w+)?|if-[\w-]+|range|cache-control|pragma|user-agent|git-protocol|npm-[\w-]+|authorization|(private|job|deploy)-token|x-(jfrog-art-api|api-key|nuget-apikey)|cf-access-[\w-]+)$/;
const BODY_HEADER = /^(content-(type|length|encoding)|transfer-encoding)$/;
const NPM_HOSTS = ['registry.npmjs.org', 'registry.yarnpkg.com'];
const NPM_AUDITS = ['advisories/bulk', 'audits/quick', 'audits'].map((path) => `/-/npm/v1/security/${path}`);
const GIT_REFS = /^([^?]*)\/info\/refs\?service=git-upload-pack$/;

/** Passes on a job's downloads from registries, and refuses all else that it asks of them. */
export function createDownloads(registries: Registries, upstream: Upstream, note: (denial: Denial) => void): Downloads {
  const { cert, key } = registries.certificate;
  const secureContext = createSecureContext({ cert, key });
  /** Git fetches with a POST. It is let through to what has answered as a git repository. */
  const gitFetches = new Set<string>();

  function answer(request: IncomingMessage, response: ServerResponse, to: Address, secure: boolean): void {
    const { method = '', url = '', headers } = request;
    const path = url.startsWith('/') ? url : pathOf(url);
    const where = authorityOf(to);
    const isAudit = NPM_HOSTS.includes(to.host) && NPM_AUDITS.includes(path);
    const isQuery = method === 'POST' && (isAudit || gitFetches.has(where + path));
    const hasBody = headers['transfer-encoding'] !== undefined || Number(headers['content-length'] ?? 0) > 0;
    if (!isQuery && (hasBody || !['GET', 'HEAD'].includes(method))) {
      refuse(response, `upload to ${where} (${method}); a job can only download from a registry`);
      return;
    }
    const passed = Object.entries(headers).filter(
      ([name]) => PASSED_HEADER.test(name) || (isQuery && BODY_HEADER.test(name)),
    );
    // A client that cannot be made to trust our certificate asks in plain HTTP, which must not leave the machine.
    const raised = to.port === 80 && registries.public.includes(to.host);
    const target = raised ? { host: to.host, port: 443, secure: true } : { ...to, secure };
    const outgoing = upstream(target, { method, path, headers: Object.fromEntries(passed) });
    outgoing.on('response', (incoming) => {
      const repository = GIT_REFS.exec(path)?.[1];
      if (
        repository !== undefined &&
        incoming.headers['content-type'] === 'application/x-git-upload-pack-advertisement'
      )
        gitFetches.add(`${where}${repository}/git-upload-pack`);
      response.writeHead(Math.max(incoming.statusCode ?? 502, 200), stripHopByHop(incoming.headers));
      pipeline(incoming, response, () => {});
    });
    outgoing.on('error', ({ message }) => {
      if (response.headersSent) response.destroy();
      else reply(response, 502, `Nightshift could not reach ${where}: ${message}`);
    });
    response.on('close', () => outgoing.destroy());
    if (isQuery) request.pipe(outgoing);
    else outgoing.end();
  }

  function refuse(response: ServerResponse, call: string): void {
    note({ call });
    reply(response, 403, `Nightshift's sandbox refused to ${call}.`);
  }

  function serve(socket: Socket, to: Address, secure: boolean): void {
    // With no listener for them, an upgrade is an ordinary request, and a CONNECT is hung up on.
    const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      const { url = '', headers } = request;
      const named = addressOf(url.startsWith('/') ? `${secure ? 'https' : 'http'}://${headers.host}` : url);
      if (isSameAddress(named, to)) answer(request, response, named, secure);
      else refuse(response, `ask ${authorityOf(to)} for another host's pages`);
    });
    server.emit('connection', socket);
  }

  function accept(socket: Socket, to: Address): void {
    socket.on('error', () => socket.destroy());
    socket.once('readable', () => {
      const first: Buffer | null = socket.read();
      if (!first) return void socket.destroy();
      socket.unshift(first);
      if (first[0] !== TLS_HANDSHAKE) return serve(socket, to, false);
      serve(new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ['http/1.1'] }), to, true);
    });
  }

  return { accept, answer };
}

function pathOf(url: string): string {
  const { pathname, search } = new URL(url);
  return pathname + search;
}

/** As JSON, which npm shows. */
function reply(response: ServerResponse, status: number, error: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify({ error })}\n`);
}
