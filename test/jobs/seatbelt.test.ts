import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { planLaunch } from '../../src/jobs/policy/plan.js';
import { seatbeltFor } from '../../src/jobs/runner/macos.js';
import { seatbeltProfile } from '../../src/jobs/runner/seatbelt.js';
import { writeFiles } from '../support/repo.js';
import { readProfile } from '../support/seatbelt.js';
import { makeSite } from './support.js';

const USER_TEMP = '/private/var/folders/ab/cd1234/T';
const [PROXY, SERVICE, EXTERNAL, DATABASE, REGISTRY] = [50_000, 21_000, 7300, 5432, 4873];

// Each test file has a `process` of its own.
Object.defineProperty(process, 'platform', { value: 'darwin' });

const site = makeSite({ env: { TEMPORAL_ADDRESS: `localhost:${EXTERNAL}` } });
const { home, repo, cwd } = site;
const state = site.profile.home;
writeFiles(state, { 'service/state.json': JSON.stringify({ ports: [SERVICE, SERVICE + 1] }) });
writeFiles(home, { 'tools/bin/watchman': '#!/bin/sh\n', '.npmrc': `registry=http://localhost:${REGISTRY}\n` });
site.env.PATH += `:${home}/tools/bin`;

/** The profile that a job gets on a Mac, from the very planning that a night does. */
async function profileOf(job = {}, sandbox = {}) {
  const folder = join(state, 'job');
  mkdirSync(folder, { recursive: true });
  const launch = await planLaunch(site.withSettings({ sandbox }), site.spec('true', job), folder);
  const seatbelt = seatbeltFor(launch, launch.sandbox, PROXY, USER_TEMP);
  return Object.assign(readProfile(seatbeltProfile(seatbelt)), { launch, seatbelt });
}

let ask;
beforeAll(async () => {
  ask = await profileOf({ kind: 'agent' });
});

const answers = (asking, operation, key, values) =>
  Object.fromEntries(values.map((value) => [value, asking(operation, { [key]: value })]));
const expectAll = (answer, operation, key, values, asking = ask) =>
  expect(answers(asking, operation, key, values)).toEqual(Object.fromEntries(values.map((value) => [value, answer])));

test('a job reads and runs the system, its toolchains and the history', () => {
  const paths = [
    ...['/usr/bin/git', '/usr/lib/dyld', '/System/Library/Frameworks/Security.framework/Security'],
    ...[
      '/System/Volumes/Preboot/Cryptexes/OS/System/Library/dyld/cache',
      '/Library/Developer/CommandLineTools/usr/bin/cc',
    ],
    ...[
      '/Applications/Xcode.app/Contents/Info.plist',
      '/Library/Java/JavaVirtualMachines/a.jdk/Contents/Home/bin/java',
    ],
    ...['/opt/homebrew/Cellar/node/22/bin/node', '/opt/homebrew/etc/openssl@3/cert.pem', '/usr/local/bin/node'],
    ...['.nvm/versions/node/v22/bin/node', '.rustup/settings.toml', '.pyenv/version', 'tools/bin/other'].map((name) =>
      join(home, name),
    ),
    ...[join(repo, '.git/objects/pack'), join(cwd, 'README.md')],
  ];
  for (const operation of ['file-read-data', 'file-test-existence', 'process-exec'])
    expectAll('allow', operation, 'path', paths);
});

test('what is closed is not there, so that Yarn and git do not stop at it', () => {
  const inHome =
    '.yarnrc .yarnrc.yml .npmrc .gitconfig .ssh/id code/other/.env Documents/a Library/Keychains/login.keychain-db';
  const paths = [
    ...inHome.split(' ').map((name) => join(home, name)),
    ...['/Users/other/a', '/Users/Shared/a', '/Volumes/Backup/a', '/System/Volumes/Data/Users/me/a', '/data/a'],
    ...['/opt/homebrew/var/postgresql/a', '/opt/company/a', '/private/tmp/a', '/Library/Keychains/System.keychain'],
    ...[`${USER_TEMP}/xcrun_db`, `${USER_TEMP}/com.apple.Terminal`, `${home}/tools/bin/watchman`],
    ...[join(repo, '.env'), join(repo, '.git/nightshift/a'), join(dirname(cwd), 'other/a')],
    ...[join(state, 'service/key'), join(state, 'job/result.json'), join(ask.launch.temp, 'profile.sb')],
  ];
  for (const operation of ['file-read-data', 'file-read-metadata', 'process-exec'])
    expectAll('ENOENT', operation, 'path', paths);
  expectAll('EPERM', 'file-write-create', 'path', paths);
});

test('the folders above the worktree can be listed, and those above a toolchain only passed', () => {
  expectAll('allow', 'file-read-data', 'path', ['/', site.root, dirname(cwd)]);
  expectAll('allow', 'file-read-metadata', 'path', [
    home,
    `${home}/tools`,
    '/Library',
    USER_TEMP,
    ...ask.seatbelt.streams,
  ]);
  expectAll('ENOENT', 'file-read-data', 'path', [`${home}/tools`, USER_TEMP, '/private/var/tmp']);
});

test('a job writes whatever packages and tests hold, and the temp files of shells and mktemp', () => {
  const { TMPDIR, TMPPREFIX, xcrun_db, npm_config_cache } = ask.launch.env;
  const paths = [
    ...['node_modules/iconv-lite/.idea/a.xml', '.vscode/a', 'fixture/.git/config'].map((name) => join(cwd, name)),
    ...[`${TMPDIR}/new/.git/hooks/a`, `${TMPPREFIX}a1b2c3`, xcrun_db, `${npm_config_cache}/a`],
    ...[`${USER_TEMP}/tmp.3weETi2UK3/a`, `${USER_TEMP}/build.a1B2c3D4`, '/private/var/tmp/sh-thd-1700000000'],
  ];
  for (const operation of ['file-write-create', 'file-write-unlink', 'file-read-data'])
    expectAll('allow', operation, 'path', paths);
  expectAll('allow', 'file-write-data', 'path', ['/dev/null', '/dev/fd/2', '/dev/stderr', '/dev/ptmx']);
});

test('it changes no history, toolchain or terminal, and moves nothing from under a rule', async () => {
  const paths = [
    `${cwd}/.git`,
    `${repo}/.git/config`,
    `${home}/.nvm/a`,
    '/opt/homebrew/bin/a',
    '/dev/ttys001',
    '/dev/disk0',
  ];
  expectAll('EPERM', 'file-write-data', 'path', paths);
  expectAll('EPERM', 'file-write-data', 'path', [`${cwd}/a`], await profileOf({ readOnly: true }));
  const access = { write: [`${home}/agent`], denyWrite: [`${home}/agent/deep/settings`] };
  const held = [cwd, `${home}/agent`, `${home}/agent/deep`, `${home}/agent/deep/settings`];
  expectAll('EPERM', 'file-write-unlink', 'path', held, await profileOf({ access }));
});

test('Codex finds its services, setup alone finds trustd, and nothing starts a program outside', async () => {
  const needed = [
    'cfprefsd.daemon',
    'cfprefsd.agent',
    'SystemConfiguration.configd',
    'system.opendirectoryd.libinfo',
    'bsd.dirhelper',
  ];
  const closed = [
    'trustd',
    'trustd.agent',
    'pasteboard.1',
    'coreservices.launchservicesd',
    'metadata.mds',
    'dnssd.service',
  ];
  const apples = (names) => names.map((name) => `com.apple.${name}`);
  expectAll('allow', 'mach-lookup', 'global-name', apples(needed));
  expectAll('EPERM', 'mach-lookup', 'global-name', apples(closed));
  expectAll(
    'allow',
    'mach-lookup',
    'global-name',
    apples(['trustd', 'trustd.agent']),
    await profileOf({ kind: 'setup' }),
  );
  expectAll('allow', 'user-preference-read', 'preference-domain', ['com.openai.codex']);
  expectAll('EPERM', 'user-preference-read', 'preference-domain', ['com.example.mail']);
  expectAll('allow', 'sysctl-read', 'sysctl-name', ['hw.ncpu', 'kern.osrelease', 'kern.hostname', 'kern.proc.pid.1']);
  expectAll('EPERM', 'sysctl-read', 'sysctl-name', ['kern.procargs2']);
  for (const operation of ['lsopen', 'appleevent-send', 'job-creation', 'user-preference-write', 'signal'])
    expect([operation, ask(operation)]).toEqual([operation, 'EPERM']);
});

test("a job reaches its proxy and the ports named, and never Temporal's or a registry's own", async () => {
  const ports = [PROXY, DATABASE, 3000, REGISTRY, SERVICE, SERVICE + 1, EXTERNAL, EXTERNAL + 1000];
  const reached = (asking) =>
    ports.filter((port) => asking('network-outbound', { host: 'localhost', port }) === 'allow');
  const named = { ports: [DATABASE, SERVICE, REGISTRY] };
  const listening = await profileOf({}, { ...named, listen: true });
  expect([ask, await profileOf({}, named), listening].map(reached)).toEqual([
    [PROXY],
    [PROXY, DATABASE],
    [PROXY, DATABASE, 3000],
  ]);
  expect([ask, listening].map((asking) => asking('network-bind', { host: 'localhost', port: 3000 }))).toEqual([
    'EPERM',
    'allow',
  ]);
  expect(listening('network-outbound', { host: 'example.com', port: 443 })).toBe('EPERM');
  expectAll('allow', 'network-outbound', 'path', [`${ask.launch.env.TMPDIR}/tsx.pipe`]);
  expectAll('EPERM', 'network-outbound', 'path', [
    '/private/var/run/mDNSResponder',
    `${home}/.docker/run/docker.sock`,
    `${ask.launch.temp}/control`,
  ]);
});

test('whatever a path holds, its rule opens that path alone', () => {
  const name = fc.string({ unit: fc.constantFrom(...'"\\()#; \n*[é.a'), minLength: 1 });
  const property = fc.property(name, (text) => {
    const path = `/data/a${text}`;
    const asking = readProfile(seatbeltProfile({ ...ask.seatbelt, rules: [{ path, mode: 'write' }] }));
    const paths = [`${path}/file`, `${path}b`];
    expect(Object.values(answers(asking, 'file-write-data', 'path', paths))).toEqual(['allow', 'EPERM']);
  });
  fc.assert(property, { seed: 1 });
});
