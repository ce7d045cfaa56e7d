// Needs npm, pnpm, Bun, python3, uv, cargo, go and zsh on PATH, and the public registries.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { testOnLinux } from '../support/linux.js';
import { nightshift } from '../support/night.js';
import { makeRepo, scrubbedEnv, tempDir, writeFiles } from '../support/repo.js';
import { onlyPrograms, withToolchains } from '../support/toolchains.js';
import { makeSite } from './support.js';

const SETTINGS = {
  '.npmrc': 'fund=false\n',
  '.yarnrc': 'lastUpdateCheck 1700000000000\n',
  '.yarnrc.yml': 'enableTelemetry: false\n',
  '.bunfig.toml': '',
  '.netrc': '',
  '.zshenv': '',
  '.cargo/config.toml': '',
  '.pip/pip.conf': '',
  '.config/uv/uv.toml': '',
  '.config/git/ignore': '',
  '.cache/other/file': '',
};

/** A home in which each hidden entry refuses even to tell its status, as one that Seatbelt denies with EPERM does. */
function forbiddingEnv(PATH) {
  const env = withToolchains(scrubbedEnv());
  // Tools look for their settings in each folder above the project.
  env.NIGHTSHIFT_HOME = join(env.HOME, 'state');
  writeFiles(env.HOME, SETTINGS);
  const bin = join(tempDir(), 'bin');
  const names = new Set(['.gitconfig', ...Object.keys(SETTINGS).map((name) => name.split('/')[0])]);
  const bwrap = execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();
  writeFiles(bin, {
    bwrap: `#!${process.execPath}
const args = process.argv.slice(2);
const hidden = ${JSON.stringify([...names].map((name) => join(env.HOME, name)))}
  .filter((path) => !args.some((argument) => argument === path || argument.startsWith(path + '/')));
const links = hidden.flatMap((path) => ['--symlink', '/forbidden/file', path]);
args.splice(args.indexOf('--remount-ro'), 0, '--perms', '0000', '--dir', '/forbidden', ...links);
process.exit(require('child_process').spawnSync('${bwrap}', args, { stdio: 'inherit' }).status ?? 1);`,
  });
  return { ...env, PATH: `${bin}:${PATH}` };
}

async function trials(env) {
  const { repo } = makeRepo(undefined, { origin: false, env });
  return JSON.parse((await nightshift(['doctor', '--sandbox', '--json'], { env, cwd: repo })).stdout).rows;
}

testOnLinux('the stand-in forbids hidden files', async () => {
  const site = makeSite({ env: forbiddingEnv(process.env.PATH) });
  expect((await site.sh('ls -L ~/.yarnrc')).err).toContain('Permission denied');
});

testOnLinux(
  'each toolchain but Yarn installs and runs a package where hidden files are forbidden, not missing',
  async () => {
    const rows = (await trials(forbiddingEnv(process.env.PATH))).filter(({ title }) => !title.startsWith('yarn'));
    expect(rows.filter(({ ok }) => !ok)).toEqual([]);
    expect(rows.map(({ title }) => title.split(' ')[0])).toEqual(
      expect.arrayContaining(['npm', 'pnpm', 'bun', 'python3', 'uv', 'cargo', 'go', 'zsh']),
    );
  },
  900_000,
);

// No variable keeps Yarn from reading the settings in the folders above a project. So the profile answers ENOENT.
testOnLinux.each(['yarn@1', '@yarnpkg/cli-dist@4'])(
  "%s stops at the user's settings if they are forbidden, and works if they are missing",
  async (name) => {
    const prefix = tempDir();
    execFileSync('npm', ['install', '--silent', '--prefix', prefix, name]);
    const PATH = `${prefix}/node_modules/.bin:${onlyPrograms('touch', 'sed', 'dirname', 'uname', 'readlink')}`;
    const env = forbiddingEnv(PATH);
    const yarns = async (using) => (await trials(using)).filter(({ title }) => title.startsWith('yarn'));
    expect(await yarns(env)).toMatchObject([{ ok: true }, { ok: false }]);
    expect(await yarns({ ...env, PATH })).toMatchObject([{ ok: true }, { ok: true }]);
  },
  300_000,
);
