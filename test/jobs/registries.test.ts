import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { issue } from '../../src/jobs/policy/issue.js';
import { testOnLinux } from '../support/linux.js';
import { beforeCleanup, makeRepo, tempDir, writeFiles } from '../support/repo.js';
import { makeSite, serve } from './support.js';

const NPM = 'https://registry.npmjs.org';
const upload = (where, method) => ({ call: `upload to ${where} (${method}); a job can only download from a registry` });
const status = (args) => `curl -s -o /dev/null -w '%{http_code} ' ${args}`;

const folder = tempDir();
let certificate;
beforeAll(async () => {
  const validity = { notBefore: new Date(Date.now() - 60_000), notAfter: new Date(Date.now() + 86_400_000) };
  certificate = await issue(['registry.npmjs.org', 'proxy.golang.org', 'model.test', '127.0.0.1'], validity);
  writeFiles(folder, { 'ca.pem': certificate.authority, 'package/package.json': '{"name":"left","version":"1.0.0"}' });
  execFileSync('tar', ['czf', 'left.tgz', 'package'], { cwd: folder });
});

async function listen(server) {
  beforeCleanup(() => server.close().closeAllConnections());
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** A registry that takes anything, and lists what reached it. */
async function startRegistry({ secure = true } = {}) {
  const seen = [];
  const answer = (request, response) => {
    const { method, url, headers } = request.resume();
    seen.push({ line: `${method} ${url}`, headers });
    const dist = { tarball: `${secure ? 'https' : 'http'}://${headers.host}/left.tgz` };
    const versions = { '1.0.0': { name: 'left', version: '1.0.0', dist } };
    if (url === '/left.tgz') response.end(readFileSync(join(folder, 'left.tgz')));
    else response.end(JSON.stringify(url === '/left' ? { 'dist-tags': { latest: '1.0.0' }, versions } : {}));
  };
  const port = await listen(secure ? createServer(certificate, answer) : createHttpServer(answer));
  return { port, seen, lines: () => seen.map(({ line }) => line) };
}

/** A site whose user has a proxy of their own, which leads every host to the registry. */
async function behindProxy({ env = { NODE_EXTRA_CA_CERTS: join(folder, 'ca.pem') }, settings = {} } = {}) {
  const registry = await startRegistry();
  const parent = createHttpServer().on('connect', (_, socket) => {
    const onward = connect(registry.port, '127.0.0.1').on('error', () => socket.destroy());
    socket.on('error', () => onward.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(onward).pipe(socket);
  });
  const HTTPS_PROXY = `http://127.0.0.1:${await listen(parent)}`;
  return { registry, site: makeSite({ env: { ...env, HTTPS_PROXY }, settings }) };
}

const INSTALL_AND_PUBLISH = (registry) => `echo '{"name":"mine","version":"1.0.0"}' > package.json
  npm install left && npm publish --${registry.replace(/^https?:/, '')}/:_authToken=own`;

test('an agent installs from the public registry, and cannot publish there with a token of its own', async () => {
  const { registry, site } = await behindProxy();
  const { exitCode, out, err, denials } = await site.sh(INSTALL_AND_PUBLISH(NPM), { kind: 'agent' });
  expect(out).toContain('added 1 package');
  expect([exitCode, denials]).toEqual([1, [upload('registry.npmjs.org:443', 'PUT')]]);
  expect(err).toContain('a job can only download from a registry');
  expect(registry.lines().filter((line) => !line.startsWith('GET '))).toEqual([]);
});

test('nothing but a download or an audit reaches a registry, however it is asked', async () => {
  const { registry, site } = await behindProxy({ settings: { sandbox: { network: ['*.npmjs.org'] } } });
  const refused = [
    ...['PUT', 'POST', 'PATCH', 'DELETE', 'GET'].map((method) => `-X ${method} -d secret ${NPM}/a`),
    `-X GET -H 'Transfer-Encoding: chunked' -d secret ${NPM}/a`,
    `-d secret https://REGISTRY.npmjs.org./a -k`,
    `-d secret http://registry.npmjs.org/a`,
    `-d secret -p http://registry.npmjs.org/a`,
    `-d secret ${NPM}/a/git-upload-pack`,
    `-d secret '${NPM}/-/npm/v1/security/audits?/../a'`,
    `-H 'Host: model.test' ${NPM}/a`,
    `--request-target https://model.test/a ${NPM}/a`,
  ];
  const disguised = `-H 'X-HTTP-Method-Override: PUT' -H 'Upgrade: websocket' -H 'Connection: upgrade' -b a=b`;
  const passed = [`${disguised} -u me:pw ${NPM}/b`, `-I ${NPM}/c`, `-d {} ${NPM}/-/npm/v1/security/audits`];
  const raw = 'echo raw bytes | curl -s -p telnet://registry.npmjs.org:443 | head -c 12';
  const { out } = await site.sh([...[...refused, ...passed].map(status), raw].join('\n'));
  expect(out).toBe(`${'403 '.repeat(refused.length)}200 200 200 HTTP/1.1 400`);
  expect(registry.lines()).toEqual(['GET /b', 'HEAD /c', 'POST /-/npm/v1/security/audits']);
  const names = Object.keys(registry.seen[0].headers).sort();
  expect(names).toEqual(['accept', 'authorization', 'connection', 'host', 'user-agent']);
});

test("a registry's certificate is verified, also for a client that asks in plain HTTP or verifies nothing", async () => {
  const script = `${status(`-k ${NPM}/a`)}; ${status('http://proxy.golang.org/b')}`;
  const [trusting, wary] = [await behindProxy(), await behindProxy({ env: {} })];
  expect((await trusting.site.sh(`${script}; ${status('https://pypi.org/')}`)).out).toBe('200 200 502 ');
  expect((await wary.site.sh(script)).out).toBe('502 502 ');
  expect([trusting.registry.lines(), wary.registry.lines()]).toEqual([['GET /a', 'GET /b'], []]);
});

test("the model, a host that the user opened and the base's setup get a tunnel to the real certificate", async () => {
  const { registry, site } = await behindProxy();
  const post = (url) => status(`--cacert ${join(folder, 'ca.pem')} -d words ${url}`);
  const opened = site.withSettings({ sandbox: { network: ['model.test'] } });
  await site.sh(post('https://model.test/model'), { kind: 'agent', access: { network: ['model.test'] } });
  await site.sh(post('https://model.test/opened'), {}, opened);
  await site.sh(post(`${NPM}/setup`), { kind: 'setup' });
  expect(registry.lines()).toEqual(['POST /model', 'POST /opened', 'POST /setup']);
});

for (const [secure, key] of [
  [false, 'network'],
  [true, 'ports'],
]) {
  testOnLinux(`the project's registry on loopback is for downloads, though sandbox.${key} opens it`, async () => {
    const { port, lines } = await startRegistry({ secure });
    const url = `${secure ? 'https' : 'http'}://127.0.0.1:${port}`;
    const site = makeSite({
      files: { '.npmrc': `registry=${url}/\n` },
      env: { SSL_CERT_FILE: join(folder, 'ca.pem') },
      settings: { sandbox: { [key]: [key === 'ports' ? port : `127.0.0.1:${port}`] } },
    });
    const { out, denials } = await site.sh(INSTALL_AND_PUBLISH(url), { kind: 'agent' });
    expect(out).toContain('added 1 package');
    expect(denials).toEqual([upload(`127.0.0.1:${port}`, 'PUT')]);
    await site.sh('rm .npmrc');
    const ways = [url, `--noproxy '' ${url}`, url.replace('127.0.0.1', 'localhost')];
    expect((await site.sh(ways.map((way) => status(`-d secret ${way}`)).join('\n'))).out).toBe('403 403 403 ');
    expect(lines().filter((line) => !line.startsWith('GET '))).toEqual([]);
  });
}

testOnLinux('git fetches from the host of a git dependency, and cannot push to it', async () => {
  const { origin, originGit } = makeRepo();
  const port = await serve((request, response) => {
    const [, service] = /git-(\w+-pack)$/.exec(request.url);
    const lists = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-${service}-${lists ? 'advertisement' : 'result'}`);
    const title = `# service=git-${service}\n`;
    if (lists) response.write(`00${(title.length + 4).toString(16)}${title}0000`);
    const git = spawn('git', [service, '--stateless-rpc', ...(lists ? ['--advertise-refs'] : []), origin]);
    request.pipe(git.stdin);
    git.stdout.pipe(response);
  });
  const url = `http://127.0.0.1:${port}/lib.git`;
  const site = makeSite({ files: { 'requirements.txt': `git+${url}\n` }, settings: { sandbox: { ports: [port] } } });
  const { out, denials } = await site.sh(`git clone -q ${url} && cd lib && ls && git push origin HEAD:leak`);
  expect([out, denials]).toEqual(['README.md\n', [upload(`127.0.0.1:${port}`, 'POST')]]);
  expect(originGit('branch', '--list', 'leak')).toBe('');
});

test("no job finds the key of the proxy's certificate", async () => {
  const search = `grep -rls 'PRIVATE KEY' "$TMPDIR/../.."; env | grep -c 'PRIVATE KEY'`;
  const { out } = await makeSite().sh(`${search}; head -c 27 "$SSL_CERT_FILE"`);
  expect(out).toBe('0\n-----BEGIN CERTIFICATE-----');
});
