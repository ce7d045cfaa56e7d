import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { tempDir, writeFiles } from '../support/repo.js';
import { scripted } from './support.js';

/** Plays the makers' token endpoints, as the machine's proxy. It answers every request itself and forwards none. */
async function startIssuer(fresh) {
  const folder = tempDir();
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=issuer -addext'.split(' ');
  const names = 'subjectAltName=DNS:platform.claude.com,DNS:api.anthropic.com,DNS:auth.openai.com';
  execFileSync('openssl', [...request, names, '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const used = [];
  const issuer = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
    const token = (await text(request)).match(/dummy-refresh-\d/)?.[0];
    if (!token) return response.writeHead(404, { connection: 'close' }).end('{}');
    used.push(token);
    response.writeHead(200, { 'content-type': 'application/json', connection: 'close' });
    const tokens = { access_token: fresh, refresh_token: 'dummy-refresh-2' };
    response.end(JSON.stringify({ ...tokens, expires_in: 28_800, scope: 'user:inference' }));
  });
  const proxy = createServer().on('connect', (_, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    issuer.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  return { used, env: { HTTPS_PROXY, NO_PROXY: '127.0.0.1', NODE_EXTRA_CA_CERTS: cert } };
}

const claims = Buffer.from(JSON.stringify({ 'https://api.openai.com/auth': { chatgpt_account_id: 'a' } }));
const token = (signature) => `e30.${claims.toString('base64')}.${signature}`;
const [access, refresh, expired] = ['sk-ant-oat-dummy-1', 'dummy-refresh-1', Date.now() - 1000];

test.each([
  [
    'Claude',
    { kind: 'claude' },
    '.claude/.credentials.json',
    { claudeAiOauth: { accessToken: access, refreshToken: refresh, expiresAt: expired, scopes: ['user:inference'] } },
  ],
  [
    'pi',
    { kind: 'pi', provider: 'openai-codex' },
    '.pi/agent/auth.json',
    { 'openai-codex': { type: 'oauth', access: token('dummy-1'), refresh, expires: expired } },
  ],
])('an expired login of %s is refreshed once and saved', async (_, agent, file, stored) => {
  const issuer = await startIssuer(token('dummy-2'));
  const { model, run, env } = await scripted(
    ({ headers }) => (headers.authorization === `Bearer ${token('dummy-2')}` ? undefined : { status: 401 }),
    { env: issuer.env },
  );
  writeFiles(env.HOME, {
    [file]: JSON.stringify(stored),
    '.pi/agent/models.json': JSON.stringify({ providers: { 'openai-codex': { baseUrl: model.url } } }),
    '.pi/agent/settings.json': JSON.stringify({ transport: 'sse' }),
  });
  expect(await run('t1.a', agent, { step: 'ping' })).toMatchObject({ end: 'answered', spend: { billed: false } });
  expect(issuer.used).toEqual(['dummy-refresh-1']);
  expect(readFileSync(join(env.HOME, file), 'utf8')).toContain('dummy-refresh-2');
});
