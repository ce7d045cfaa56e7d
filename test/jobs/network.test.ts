import { join } from 'node:path';
import { testOnLinux } from '../support/linux.js';
import { writeFiles } from '../support/repo.js';
import { makeSite, serve } from './support.js';

const hello = (_, response) => response.end('hello');
const direct = (port) => `curl -s --noproxy '*' http://127.0.0.1:${port} || printf refused`;
const proxied = (port, flags = '') => `curl -sf ${flags} --noproxy '' http://127.0.0.1:${port} || printf refused`;

test('a server of the machine is out of reach, and the refusal names the setting', async () => {
  const port = await serve(hello);
  const result = await makeSite().sh(`${direct(port)}; ${proxied(port)}; ${proxied(port, '-p')}`);
  expect(result.out).toBe('refused'.repeat(3));
  expect(result.denials).toEqual([
    { call: `connect to 127.0.0.1:${port}`, setting: `sandbox: {network: ["127.0.0.1:${port}"]}` },
  ]);
});

testOnLinux('allowed loopback ports are reached directly, through the proxy and through a tunnel', async () => {
  const [a, b] = [await serve(hello), await serve(hello)];
  const site = makeSite({ settings: { sandbox: { ports: [a], network: [`127.0.0.1:${b}`] } } });
  const { out } = await site.sh([a, b].flatMap((port) => [direct(port), proxied(port), proxied(port, '-p')]).join(';'));
  expect(out).toBe('hello'.repeat(6));
});

test("the ports that the service names as Temporal's stay closed whatever the settings say", async () => {
  const [embedded, external] = [await serve(hello), await serve(hello)];
  const site = makeSite({
    env: { TEMPORAL_ADDRESS: `localhost:${external}` },
    settings: { sandbox: { ports: [embedded, external], network: ['127.0.0.1'] } },
  });
  writeFiles(site.profile.home, { 'service/state.json': JSON.stringify({ ports: [embedded] }) });
  const { out, denials } = await site.sh(
    [embedded, external].flatMap((port) => [direct(port), proxied(port)]).join(';'),
  );
  expect(out).toBe('refused'.repeat(4));
  expect(denials.map(({ setting }) => setting)).toEqual([undefined, undefined]);
});

testOnLinux("a job serves itself on its port and on a socket, but cannot reach the user's socket", async () => {
  const site = makeSite();
  const theirs = join(site.root, 'service.sock');
  await serve(hello, theirs);
  const { out } = await site.node(`
    const net = require('net');
    const reach = (to) => new Promise((done) => net.connect(to, () => done('yes')).on('error', () => done('no')));
    const own = [Number(process.env.PORT), process.env.TMPDIR + '/own.sock'];
    for (const at of own) net.createServer().listen(at);
    Promise.all([...own, '${theirs}'].map(reach)).then((all) => { console.log(all.join()); process.exit(); });`);
  expect(out).toBe('yes,yes,no\n');
});

testOnLinux("only setup gets a private registry's address and token", async () => {
  const port = await serve(({ headers }, response) =>
    response.end(JSON.stringify({ username: headers.authorization })),
  );
  const site = makeSite({ env: { REGISTRY_TOKEN: 'planted' } });
  const npmrc = `registry=http://127.0.0.1:${port}/\r\n//127.0.0.1:${port}/:_authToken=\${REGISTRY_TOKEN}\r\n`;
  writeFiles(site.home, { '.npmrc': npmrc });
  expect((await site.sh('npm whoami', { kind: 'setup' })).out).toBe('Bearer planted\n');
  expect((await site.sh(`cat ~/.npmrc; printf "$REGISTRY_TOKEN"; ${direct(port)}`)).out).toBe('refused');
});

testOnLinux('setup reaches the registry that the lockfile names, but not its funding links', async () => {
  const [registry, funding] = [await serve(hello), await serve(hello)];
  const lock = { resolved: `http://127.0.0.1:${registry}/a.tgz`, funding: { url: `http://127.0.0.1:${funding}/` } };
  const site = makeSite({ files: { 'package-lock.json': JSON.stringify(lock, null, 2) } });
  expect((await site.sh(`${direct(registry)}; ${direct(funding)}`, { kind: 'setup' })).out).toBe('hellorefused');
});

test("allowed hosts are reached through the user's own proxy", async () => {
  const port = await serve(({ url }, response) => response.end(url));
  const site = makeSite({ env: { HTTP_PROXY: `http://127.0.0.1:${port}` } });
  const { out } = await site.sh('curl -s http://model.test/a', { access: { network: ['model.test'] } });
  expect(out).toBe('http://model.test/a');
});
