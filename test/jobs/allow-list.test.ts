import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { settingsFor } from '../../src/jobs/allowances.js';
import { recogniseRefusals } from '../../src/jobs/refusals.js';
import { testOnLinux } from '../support/linux.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { makeSite } from './support.js';

const PROGRAM = '#!/bin/sh\n';

/** Which of the files below `root` a job can read. */
async function readable(site, root, names, more, profile) {
  const script = `for name in ${names.join(' ')}; do grep -q . "${root}/$name" && echo "$name"; done`;
  return (await site.sh(script, more, profile)).out.split('\n').filter(Boolean);
}

function link(root, links) {
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    symlinkSync(target, join(root, name));
  }
}

const withEnv = (site, env) => ({ ...site.profile, env: { ...site.env, ...env } });

test('a folder on PATH opens its programs and their installation, and nothing around them', async () => {
  const site = makeSite();
  const programs = [
    'loose',
    'disk/bin/a',
    'code/bin/a',
    'bin/own',
    'code/other/run',
    'code/other/bin/cli',
    'zig/zig',
    'apps/tool/bin/tool',
  ];
  const needed = [
    ...['code/other/node_modules/.bin/x', 'code/other/node_modules/x/index.js', 'zig/lib/std.zig'],
    ...['code/py/.venv/bin/activate', 'code/py/.venv/lib/module.py', 'code/py/.venv/pyvenv.cfg'],
    ...['apps/tool/lib/data', 'conda/conda-meta/history', 'conda/ssl/cacert.pem', 'conda/condabin/conda'],
    ...['brew/Cellar/a/1/lib/a', 'brew/bin/brew', 'sdk/go/bin/go', 'sdk/go/pkg/tool/vet', 'sdk/go/src/fmt.go'],
  ];
  const closed = [
    ...['notes.txt', 'lib/private', 'share/private', 'include/private', '.local/share/keyrings/login', 'zig/notes'],
    ...['code/other/.env', 'code/other/.git/HEAD', 'code/other/lib/source.js', 'code/py/.env', 'apps/tool/login'],
    ...[
      'conda/.condarc',
      'brew/var/postgres/table',
      'Documents/taxes',
      'sdk/notes',
      'disk/share/photos',
      'code/lib/.git/HEAD',
    ],
  ];
  writeFiles(site.home, Object.fromEntries([...needed, ...closed].map((name) => [name, 'text'])));
  writeFiles(site.home, Object.fromEntries(programs.map((name) => [name, PROGRAM])));
  link(site.home, { '.local/bin/tool': '../../apps/tool/bin/tool', 'bin/documents': '../Documents' });
  const folders = [
    '',
    '..',
    'bin',
    '.local/bin',
    'zig',
    'disk/bin',
    'code/bin',
    'conda/condabin',
    'brew/bin',
    'sdk/go/bin',
    'code/py/.venv/bin',
  ]
    .concat(['', 'bin', 'node_modules/.bin'].map((name) => join('code/other', name)))
    .map((name) => join(site.home, name));
  const profile = withEnv(site, { PATH: [site.env.PATH, ...folders].join(':'), LD_LIBRARY_PATH: site.home });
  const all = [...programs, ...needed, ...closed, 'bin/documents/taxes'];
  expect(await readable(site, site.home, all, {}, profile)).toEqual([...programs, ...needed]);
});

// Each as its own source lays it out: the folder on PATH, and what the programs there go on to read.
const MANAGERS = {
  '.nvm/versions/node/v22/bin': '.nvm/alias/default .nvm/versions/node/v22/lib/node_modules/npm/index.js',
  '.local/state/fnm_multishells/1/bin': '.local/share/fnm/node-versions/v22/installation/lib/npm',
  '.volta/bin': '.volta/layout.v4 .volta/tools/user/platform.json .volta/tools/image/node/22/bin/node',
  'data/mise/shims': 'data/mise/installs/node/22/bin/node config/mise/config.toml data/uv/python/3.12/lib/os.py',
  '.asdf/shims': '.tool-versions .asdfrc .asdf/plugins/nodejs/bin/list-all .asdf/installs/nodejs/22/bin/node',
  '.pyenv/shims': '.pyenv/version .pyenv/libexec/pyenv .pyenv/pyenv.d/exec/a .pyenv/versions/3.12/lib/os.py',
  '.cargo/bin': '.rustup/settings.toml .rustup/toolchains/stable/bin/cargo',
  '.sdkman/candidates/java/current/bin': '.sdkman/candidates/java/21/conf/security/java.security',
  '.linuxbrew/bin': '.linuxbrew/Cellar/node/22/bin/node .linuxbrew/etc/openssl/cert.pem .linuxbrew/opt/icu/lib/a',
};

test("the version managers' folders need no setting", async () => {
  const site = makeSite();
  const { home } = site;
  link(home, {
    '.local/state/fnm_multishells/1': `${home}/.local/share/fnm/node-versions/v22/installation`,
    '.sdkman/candidates/java/current': '21',
  });
  const read = Object.values(MANAGERS).flatMap((names) => names.split(' '));
  const programs = Object.keys(MANAGERS).map((folder) => `${folder}/program`);
  for (const names of [read, [...programs, 'data/keyrings/login', 'config/gh/hosts.yml']])
    writeFiles(home, Object.fromEntries(names.map((name) => [name, PROGRAM])));
  const PATH = [site.env.PATH, ...Object.keys(MANAGERS).map((folder) => join(home, folder))].join(':');
  const profile = withEnv(site, { PATH, XDG_DATA_HOME: `${home}/data`, XDG_CONFIG_HOME: `${home}/config` });
  const all = [...read, ...programs, 'data/keyrings/login', 'config/gh/hosts.yml'];
  expect(await readable(site, home, all, {}, profile)).toEqual([...read, ...programs]);
  expect((await site.sh('echo "$MISE_CONFIG_DIR"', {}, profile)).out).toBe(`${home}/config/mise\n`);
});

test('a link that a job left in a writable folder on PATH opens nothing', async () => {
  const shared = tempDir();
  const site = makeSite({
    env: { PATH: `${process.env.PATH}:${shared}/bin` },
    settings: { sandbox: { write: [shared] } },
  });
  writeFiles(site.home, { 'private/bin/deploy': PROGRAM, 'private/lib/key': 'planted' });
  link(shared, { 'bin/deploy': join(site.home, 'private/bin/deploy') });
  expect(await readable(site, site.home, ['private/bin/deploy', 'private/lib/key'])).toEqual([]);
});

test("an argument opens the file that it names, and a variable or a shell's command opens nothing", async () => {
  const root = tempDir();
  const site = makeSite({ settings: { env: { DATA: `${root}/variable` } } });
  const names = ['argument', 'variable', 'neighbour'];
  writeFiles(root, {
    ...Object.fromEntries(names.map((name) => [name, name])),
    script: `cd ${root}; cat ${names.join(' ')}`,
  });
  expect((await site.sh('', { argv: ['sh', `${root}/script`, `${root}/argument`, root] })).out).toBe('argument');
  expect((await site.sh('', { argv: ['sh', '-c', `cat ${root}/neighbour "$1"`, 'sh', `${root}/argument`] })).out).toBe(
    '',
  );
});

testOnLinux('of the whole machine, a job finds only the system and the way to its own folders', async () => {
  const site = makeSite({ env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` } });
  const data = ['/mnt', '/media', '/srv', '/boot', '/var/log', '/var/mail', '/var/spool', '/var/backups'];
  const system = /^(usr|s?bin|lib(x?32|64)?|etc|sys|dev|proc|tmp|var|run|opt|nix|gnu|snap)$/;
  const others = readdirSync('/')
    .filter((name) => !system.test(name))
    .map((name) => `/${name}`);
  const unneeded = [...data, ...others].filter((path) => !`${process.execPath} ${process.env.HOME}`.includes(path));
  expect((await site.sh(`ls -d /usr ${unneeded.join(' ')}`)).out).toBe('/usr\n');
});

test('a home that is a link has its toolchains, and nothing else by either path', async () => {
  const site = makeSite();
  const real = join(tempDir(), 'me');
  writeFiles(site.home, { '.nvm/alias/default': '20', 'code/other/.env': 'planted' });
  renameSync(site.home, real);
  symlinkSync(real, site.home);
  for (const home of [site.home, real])
    expect(await readable(site, home, ['.nvm/alias/default', 'code/other/.env'])).toEqual(['.nvm/alias/default']);
});

test('a repository that borrows its objects has its history, and not the files of the lender', async () => {
  const site = makeSite();
  const lender = join(site.home, 'code', 'lender');
  execFileSync('git', ['clone', '-q', '--no-hardlinks', site.repo, lender], { env: site.env });
  renameSync(join(site.profile.gitDir, 'objects'), join(site.root, 'unused'));
  writeFiles(site.profile.gitDir, { 'objects/info/alternates': `${lender}/.git/objects\n` });
  expect((await site.sh(`git log --format=%s; cat ${lender}/README.md`)).out).toBe('chore: start\n');
});

test("no setting, request or variable gives a job the service's files or key", async () => {
  const site = makeSite({ env: { NIGHTSHIFT_KEY: 'planted' } });
  const state = site.profile.home;
  writeFiles(state, { key: 'planted', 'service/key': 'planted' });
  const paths = [dirname(state), state, `${state}/key`, `${state}/service`, `${state}/service/key`];
  const profile = site.withSettings({ sandbox: { read: paths }, env: { COPY: '$NIGHTSHIFT_KEY' } });
  const { out } = await site.sh(`env; cat ${paths.join(' ')}`, { access: { read: paths } }, profile);
  expect([out.includes('COPY='), out.includes('planted')]).toEqual([true, false]);
});

test('a job that fails on closed paths is told the lines that open them', async () => {
  const site = makeSite();
  const disk = tempDir();
  writeFiles(site.home, { 'Documents/data.csv': 'a', 'out/old': '' });
  writeFiles(disk, { 'fixtures/b': 'b' });
  writeFiles(site.root, { 'assets/c': 'c' });
  const script = `cat ~/Documents/data.csv ${disk}/fixtures/b ../assets/c /usr/missing; mkdir ~/out/new`;
  const refused = await site.sh(script, { mergeOutput: true });
  const written = parse(settingsFor(site.profile, recogniseRefusals(site.profile, refused, refused.out)));
  expect(written.sandbox).toEqual({
    read: ['~/Documents/data.csv', `${disk}/fixtures/b`, '../assets/c'],
    write: ['~/out/new'],
  });
  expect((await site.sh(script, {}, site.withSettings(written))).out).toBe('abc');
});
