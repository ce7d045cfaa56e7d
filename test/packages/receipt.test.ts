import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { createTar } from 'nanotar';
import { packagesOfConcern } from '../../src/domain/packages.js';
import { originOf } from '../../src/packages/origin.js';
import { packageReceipt } from '../../src/packages/receipt.js';
import { readCrate } from '../../src/packages/registries.js';
import { packageBlocks } from '../../src/report/packages.js';
import { beforeCleanup, makeRepo, tempDir, writeFiles } from '../support/repo.js';

const json = JSON.stringify;
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000 - 1000).toISOString();

/** An answer is JSON, text, or a function of the request's body. `null` is never answered. */
async function startRegistry(answers) {
  const asked = [];
  const server = createServer(async (request, response) => {
    asked.push(request.url);
    const found = answers[request.url];
    const answer = typeof found === 'function' ? found(JSON.parse(Buffer.concat(await request.toArray()))) : found;
    if (answer !== null) response.writeHead(answer ? 200 : 404).end(typeof answer === 'string' ? answer : json(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  beforeCleanup(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, asked };
}

/** `parent` is the work of a task that this one is stacked on. */
function receiptOf(before, after, { settings, deadlineMs, parent } = {}) {
  const sample = makeRepo(before, { origin: false });
  const base = parent ? sample.commit(parent) : sample.base;
  const commits = { trusted: sample.base, base, head: sample.commit(after) };
  return packageReceipt(sample.profile(settings), commits, deadlineMs);
}

const lock = (packages) =>
  json({
    packages: Object.fromEntries(
      Object.entries(packages).map(([name, [version, registry]]) => [
        `node_modules/${name}`,
        { version, resolved: registry && `${registry}/${name}/-/${name}-${version}.tgz` },
      ]),
    ),
  });
const published = (version, days, more) => ({
  versions: { [version]: { ...more } },
  time: { [version]: daysAgo(days) },
});

test('a receipt tells what the registry knows, and never asks a host that the task brought in', async () => {
  const stranger = await startRegistry({});
  const own = await startRegistry({ '/@acme%2Fui': published('1.0.0', 100) });
  const registry = await startRegistry({
    '/old': published('2.0.0', 800, { license: 'MIT' }),
    '/young': published('1.0.0', 2, { license: { type: 'ISC' }, scripts: { postinstall: 'x' } }),
    '/-/npm/v1/security/advisories/bulk': ({ old }) => (old ? { old: [{ title: 'A | leak', severity: 'high' }] } : {}),
  });
  const kept = { same: ['1.0.0', registry.url] };
  const receipt = await receiptOf(
    {
      '.npmrc': `registry=${registry.url}/\n@acme:registry=${own.url}\n`,
      'package-lock.json': lock({ ...kept, old: ['1.0.0', registry.url], moved: ['1.0.0', registry.url] }),
    },
    {
      'package-lock.json': lock({
        ...kept,
        old: ['2.0.0', registry.url],
        '@acme/ui': ['1.0.0'],
        young: ['1.0.0', registry.url],
        moved: ['1.0.0', stranger.url],
      }),
    },
  );
  expect(packageBlocks(receipt).join('\n').split('\n').slice(2)).toEqual([
    '| `young` | added | 1.0.0 | 2 days | ISC | yes | none |',
    `| \`moved\` | 1.0.0 | 1.0.0, from ${stranger.host} | not known | not known | no | not known |`,
    '| `old` | 1.0.0 | 2.0.0 | 2 years | MIT | no | A \\| leak (high) |',
    '| `@acme/ui` | added | 1.0.0 | 3 months | not known | no | not known |',
    '- Not known for moved: the project did not use its registry before, so that was not asked.',
    expect.stringContaining(`asked for advisories, ${own.host} answered 404`),
  ]);
  expect(packagesOfConcern(receipt).map(({ name }) => name)).toEqual(['young', 'moved']);
  expect(stranger.asked).toEqual([]);
  expect(registry.asked.join()).not.toContain('acme');
});

test("a host that a task's parent brought in is not asked, nor is any about the project's own packages", async () => {
  const [stranger, registry] = [await startRegistry({}), await startRegistry({})];
  const { moved } = await receiptOf(
    { '.npmrc': `registry=${registry.url}`, 'ui/package.json': json({ name: 'ui' }) },
    {
      'package.json': json({ dependencies: { ui: '1.0.0' } }),
      'package-lock.json': lock({ a: ['1.0.0', stranger.url], b: ['1.0.0', stranger.url] }),
    },
    { parent: { 'package-lock.json': lock({ a: ['1.0.0', stranger.url] }) } },
  );
  expect([...stranger.asked, ...registry.asked]).toEqual([]);
  expect(moved).toMatchObject([{ name: 'b', newHost: stranger.host }, { name: 'ui' }]);
});

test('a registry that never answers is given up on, and a lockfile that cannot be read is named', async () => {
  const { url } = await startRegistry({ '/a': null });
  const after = { 'package.json': json({ dependencies: { a: '1.0.0', b: '^1.0.0' } }), 'bun.lockb': '\0' };
  expect(await receiptOf({ '.npmrc': `registry=${url}` }, after, { deadlineMs: 50 })).toMatchObject({
    moved: [{ unknown: 'the registry did not answer in time' }, { unknown: 'no lockfile pins its version' }],
    unread: ['bun.lockb: its format is not known'],
  });
});

test("Python's, Cargo's and Go's registries are asked in their own ways", async () => {
  const at = daysAgo(30);
  const { url } = await startRegistry({
    '/pypi/a/1.0/json': {
      info: { license_expression: 'MIT' },
      urls: [{ filename: 'a-1.0.tar.gz', upload_time_iso_8601: at }],
      vulnerabilities: [{ id: 'PYSEC-1' }],
    },
    '/simple/b/': { files: [{ filename: 'b-1.0-py3-none-any.whl', 'upload-time': at }] },
    '/index/3/c/cat': `${json({ vers: '2.0.0', pubtime: at })}\n`,
    '/go/a.dev/!big/@v/v1.0.0.info': { Time: at },
  });
  const crate = (version) => `[[package]]\nname = "cat"\nversion = "${version}"\nsource = "sparse+${url}/index/"\n`;
  const { moved } = await receiptOf(
    { 'Cargo.lock': crate('1.0.0') },
    {
      'Cargo.lock': crate('2.0.0'),
      'go.mod': 'require a.dev/Big v1.0.0\n',
      'requirements.txt': 'a==1.0\nb==1.0\n',
    },
    { settings: { env: { PIP_INDEX_URL: `${url}/simple/`, GOPROXY: `${url}/go,direct` } } },
  );
  expect(moved).toMatchObject([
    { name: 'a', published: at, licence: 'MIT', scripts: true, advisories: ['PYSEC-1'] },
    { name: 'a.dev/Big', published: at, scripts: false },
    { name: 'b', published: at, scripts: false },
    { name: 'cat', from: '1.0.0', to: '2.0.0', published: at },
  ]);
});

test('a crate tells its licence and its build script', async () => {
  const files = [
    { name: 'a-1/Cargo.toml', data: '[package]\nlicense = "MIT"' },
    { name: 'a-1/build.rs', data: 'fn main() {}' },
  ];
  expect(await readCrate(gzipSync(createTar(files)))).toEqual({ licence: 'MIT', scripts: true });
  expect(await readCrate(gzipSync(createTar(files.slice(0, 1))))).toEqual({ licence: 'MIT', scripts: false });
});

const OWN = 'https://packages.example.com';
const NPM = 'https://registry.npmjs.org';

function originIn(files, change, used = []) {
  const repo = tempDir();
  writeFiles(repo, files);
  const profile = { repo, env: { HOME: `${repo}/home` }, settings: { env: {} } };
  const usual = { ecosystem: 'npm', name: '@acme/a', version: '1.0.0', file: 'requirements.txt', isPinned: true };
  return originOf(profile, { ...usual, ...change }, used);
}

test.each([
  ['npm', { '.yarnrc.yml': `npmScopes: {acme: {npmRegistryServer: "${OWN}"}}` }, OWN],
  ['npm', { '.yarnrc': `"@acme:registry" "${OWN}"` }, OWN],
  ['npm', { 'bunfig.toml': `[install.scopes]\nacme = { url = "${OWN}" }` }, OWN],
  ['npm', { 'home/.npmrc': 'registry=https://me:password@packages.example.com/' }, OWN],
  ['npm', { '.yarnrc.yml': '{' }, undefined],
  ['pypi', { 'pyproject.toml': `[[tool.uv.index]]\nurl = "${OWN}"` }, OWN],
  ['pypi', { 'requirements.txt': `-i https://pypi.org/simple\n--extra-index-url ${OWN}` }, OWN],
  ['pypi', { 'requirements-dev.txt': `--extra-index-url ${OWN}` }, OWN],
  ['pypi', { 'home/.config/pip/pip.conf': `[global]\nextra-index-url =\n    ${OWN}` }, OWN],
  ['go', { 'home/.config/go/env': 'GOPRIVATE=other.dev,@acme' }, undefined],
])('a name that may be private goes to no public registry: %s, %j', (ecosystem, files, registry) => {
  expect(originIn(files, { ecosystem }).registry).toBe(registry);
});

test.each([
  [{}, [{ name: '@acme/b', registry: OWN }], { registry: OWN }],
  [{ name: 'a', registry: `${NPM}/@other` }, [], { newHost: 'registry.npmjs.org/@other' }],
  [
    { url: 'https://github.com/other/a' },
    [{ name: 'c', url: 'git@github.com:acme/a' }],
    { newHost: 'github.com/other (no registry)' },
  ],
  [{ url: 'https://github.com/acme/b' }, [{ name: 'c', url: 'git@github.com:acme/a' }], { newHost: undefined }],
  [{ ecosystem: 'go', name: '../../admin' }, [], { unknown: 'it has no plain name' }],
])('%j is judged by what the project used before', (change, used, origin) => {
  expect(originIn({}, change, used)).toMatchObject(origin);
});

test('an index that a comment names is not asked', () => {
  const files = { 'requirements.txt': `a==1 # --index-url ${OWN}\n` };
  expect(originIn(files, { ecosystem: 'pypi' })).toEqual({ registry: 'https://pypi.org/simple' });
});
