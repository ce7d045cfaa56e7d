import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { repoDir, worktreesDir } from '../../src/home/paths.js';
import { prepareWorktree } from '../../src/project/prepare-worktree.js';
import { testOnLinux } from '../support/linux.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { makeSite } from './support.js';

test('a job writes to its worktree and temp folder, and nowhere else', async () => {
  const site = makeSite();
  const outside = [join(site.home, '.profile'), join(site.repo, 'new'), '/new', join(site.repo, '.git/new')];
  const pointer = readFileSync(join(site.cwd, '.git'), 'utf8');
  const { out } = await site.sh(
    `for path in new "$TMPDIR/new" .git ${outside.join(' ')}; do (echo > "$path") && echo yes || echo no; done; mv .git moved`,
  );
  expect(out.split('\n', 7)).toEqual(['yes', 'yes', 'no', 'no', 'no', 'no', 'no']);
  expect(outside.filter(existsSync)).toEqual([]);
  expect(readFileSync(join(site.cwd, '.git'), 'utf8')).toBe(pointer);
});

test('a read-only job reads its tree and cannot change it', async () => {
  expect((await makeSite().sh('cat README.md; touch new || echo refused', { readOnly: true })).out).toBe(
    '# Sample\nrefused\n',
  );
});

test('the home, state, the checkout and other worktrees cannot be read', async () => {
  const site = makeSite();
  const planted = {
    [site.home]: [
      '.ssh/id',
      '.config/gh/hosts.yml',
      '.npmrc',
      '.cargo/credentials.toml',
      '.unknown-tool/token',
      'dotfiles/aws/key',
      'code/other/.env',
      'Documents/taxes',
    ],
    [site.repo]: ['.env'],
    [site.root]: ['other/.env'],
    [tempDir()]: ['unrelated'],
    [site.profile.home]: ['service/token'],
    [worktreesDir(site.repo)]: ['other/work'],
  };
  const paths = Object.entries(planted).flatMap(([folder, names]) => names.map((name) => join(folder, name)));
  writeFiles('/', Object.fromEntries(paths.map((path) => [path, 'planted'])));
  writeFiles(site.home, { '.rustup/settings.toml': 'toolchain' });
  symlinkSync('dotfiles/aws', join(site.home, '.aws'));
  const { out } = await site.sh(`cat ${paths.join(' ')} ~/.rustup/settings.toml`, { kind: 'agent' });
  expect(out).toBe('toolchain');
  expect((await site.sh(paths[0])).err).not.toContain('planted');
});

test('a job sees nothing of its own folder', async () => {
  const site = makeSite();
  const folder = join(repoDir(site.profile), 'nights/night/jobs/t1.own');
  const result = await site.sh(`cat ${folder}/job.json; echo {} > ${folder}/result.json; exit 7`, { id: 't1.own' });
  expect(result).toMatchObject({ out: '', exitCode: 7 });
});

test('git reads history inside, and no ref moves even where the checkout is writable', async () => {
  const site = makeSite();
  const script = `echo more >> README.md; git status --short && git diff --stat && git log --format=%s && git show -s --format=%an
    git branch made; git update-ref -d refs/heads/main; git commit -qam edit`;
  const before = site.git('for-each-ref');
  for (const profile of [site.profile, site.withSettings({ sandbox: { write: ['.'] } })]) {
    expect((await site.sh(script, {}, profile)).out).toMatch(/ M README.md\n.*chore: start\nTest\n$/s);
    expect(site.git('for-each-ref')).toBe(before);
  }
});

testOnLinux("credentials in git's settings stay out", async () => {
  const site = makeSite();
  site.git('remote', 'add', 'origin', 'https://me:planted@example.com/a/b.git');
  site.git('config', 'http.extraHeader', 'Authorization: planted');
  site.git('config', '--global', 'github.token', 'planted');
  const { out } = await site.sh(`git config -l; cat ${site.profile.gitDir}/config; git log --format=%s`);
  expect(out).toContain('https://example.com/a/b.git');
  expect(out).toContain('chore: start');
  expect(out).not.toContain('planted');
});

test('a checkout in the state folder works, with its objects borrowed', async () => {
  const site = makeSite();
  const cwd = join(repoDir(site.profile), 'gate', '0');
  execFileSync('git', ['clone', '-q', '--shared', site.repo, cwd], { env: site.env });
  const { out } = await site.sh('git log --format=%s; touch built && ls; git branch made || echo refused', { cwd });
  expect(out).toBe('chore: start\nREADME.md\nbuilt\nrefused\n');
});

test('programs on PATH and files that the command names are readable, but not their neighbours', async () => {
  const site = makeSite();
  writeFiles(site.home, {
    '.tool/bin/real': '#!/bin/sh\ncat ~/.tool/lib/data ~/.tool/login; sh "$1"',
    '.tool/lib/data': 'lib ',
    '.tool/login': 'planted',
  });
  writeFiles(site.repo, { 'agent.sh': `printf script; cat ${site.repo}/.env`, '.env': 'planted' });
  mkdirSync(join(site.home, '.local/bin'), { recursive: true });
  symlinkSync('../../.tool/bin/real', join(site.home, '.local/bin/tool'));
  const PATH = `${site.home}/.local/bin:${site.env.PATH}`;
  const { out } = await site.sh('', { argv: ['tool', join(site.repo, 'agent.sh')], env: { PATH } });
  expect(out).toBe('lib script');
});

test('access opens exactly what it names, and locked files stay as they were', async () => {
  const site = makeSite();
  const dir = join(site.home, '.agent');
  writeFiles(site.home, { '.agent/deep/settings': 'kept', '.rules': 'rules' });
  const access = {
    read: [join(site.home, '.rules')],
    write: [dir],
    denyWrite: [`${dir}/deep/settings`, `${dir}/hooks`],
  };
  const script =
    'cat ~/.rules; cd ~/.agent; echo new > token; mv deep aside; echo x > deep/settings; rm -f hooks; echo x > hooks';
  expect((await site.sh(script, { kind: 'agent', access })).out).toBe('rules');
  expect(readFileSync(`${dir}/token`, 'utf8')).toBe('new\n');
  expect(readFileSync(`${dir}/deep/settings`, 'utf8')).toBe('kept');
  expect([`${dir}/hooks`, `${dir}/aside`].filter(existsSync)).toEqual([]);
});

test('the settings open more paths, and a link left in one opens nothing', async () => {
  const shared = tempDir();
  const site = makeSite({
    settings: { sandbox: { read: ['~/.data', `${shared}/link`], write: ['~/.cache/new', shared] } },
  });
  writeFiles(site.home, { '.data/a': 'data', '.other/key': 'planted' });
  symlinkSync(join(site.home, '.other'), `${shared}/link`);
  const { out } = await site.sh(`cat ~/.data/a ${shared}/link/key; touch ~/.cache/new/made`);
  expect([out, existsSync(join(site.home, '.cache/new/made'))]).toEqual(['data', true]);
});

testOnLinux('a job sees only its own processes, and has a /tmp of its own', async () => {
  const site = makeSite();
  const name = `${tempDir()}-private`;
  const { out } = await site.sh(`ls /proc | grep -c '^[0-9]'; touch ${name} && echo written`);
  expect(Number.parseInt(out, 10)).toBeLessThan(10);
  expect([out.endsWith('written\n'), existsSync(name)]).toEqual([true, false]);
});

test("setup's downloads serve every job, and nothing that an agent or a check wrote reaches a later check", async () => {
  const site = makeSite();
  const put = (text) =>
    `for dir in "$CARGO_HOME" "$npm_config_cache"; do mkdir -p "$dir"; echo ${text} >> "$dir/entry"; done`;
  const get = 'cat "$CARGO_HOME/entry" "$npm_config_cache/entry"';
  await site.sh(put('setup'), { kind: 'setup' });
  const project = { setup: [], prepare: [], format: [], checks: [] };
  await prepareWorktree(site.profile, { id: 't1.furnish', project, dir: site.cwd, commit: site.base });
  await site.sh(put('agent'), { kind: 'agent' });
  await site.sh(put('check'));
  expect((await site.sh(get)).out).toBe('setup\n');
  expect((await site.sh(get, { kind: 'setup' })).out).toBe('setup\nsetup\n');
  expect((await site.sh(get, { kind: 'agent' })).out).toBe('setup\nagent\nsetup\nagent\n');
});
