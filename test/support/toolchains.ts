import { execFileSync, spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { beforeCleanup, scrubbedEnv, tempDir, writeFiles } from './repo.js';

/** A fresh HOME would hide the machine's toolchains from their launchers. */
export const withToolchains = (env) =>
  Object.assign(env, {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    PYENV_ROOT: process.env.PYENV_ROOT ?? join(homedir(), '.pyenv'),
  });

/** The files, with the lockfile that a command makes of them. */
export async function locked(files, lockfile, [program, ...args], env = withToolchains(scrubbedEnv())) {
  const cwd = tempDir();
  writeFiles(cwd, files);
  // For root, Yarn's own cache is the machine's, whatever HOME is.
  await execa(program, args, { cwd, env: { YARN_CACHE_FOLDER: tempDir(), ...env }, extendEnv: false, stdin: 'ignore' });
  return { ...files, [lockfile]: readFileSync(join(cwd, lockfile), 'utf8') };
}

/** A loopback npm registry that answers only with its token. `packages` has each one's files, by name. */
export async function startRegistry(packages) {
  const token = randomUUID();
  const answers = new Map();
  const server = createServer(({ url, headers }, response) => {
    const answer = answers.get(decodeURIComponent(url));
    if (headers.authorization !== `Bearer ${token}`) response.writeHead(401).end('{}');
    else response.writeHead(answer ? 200 : 404).end(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  beforeCleanup(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  for (const [name, { manifest: more, ...files }] of Object.entries(packages)) {
    const manifest = { name, version: '1.0.0', ...more };
    const cwd = tempDir();
    writeFiles(join(cwd, 'package'), { ...files, 'package.json': JSON.stringify(manifest) });
    const tarball = execFileSync('tar', ['-cz', 'package'], { cwd });
    const path = `/${name}/-/${basename(name)}-1.0.0.tgz`;
    const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `http://${host}${path}`, integrity } } };
    answers.set(path, tarball).set(`/${name}`, JSON.stringify({ name, versions, 'dist-tags': { latest: '1.0.0' } }));
  }
  return { token, url: `http://${host}/`, login: `//${host}/:_authToken=${token}\n` };
}

/** A PostgreSQL server on a loopback port, which trusts the user `tests`. */
export async function startPostgres() {
  const folder = tempDir();
  // It refuses to run as root.
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const bin = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim();
  const run = (program, ...args) => execa(join(bin, program), args, { ...user, cwd: folder, stdio: 'ignore' });
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  probe.close();
  await run('initdb', '--no-sync', '--auth=trust', '--username=tests', 'data');
  await run('pg_ctl', '-D', 'data', '-l', 'log', '-o', `-h 127.0.0.1 -p ${port} -k '' -F`, 'start');
  beforeCleanup(() => run('pg_ctl', '-D', 'data', '-m', 'immediate', 'stop'));
  return { port };
}

/** A PATH with what Nightshift and the sandbox's own trials need, and these programs. */
export function onlyPrograms(...more) {
  const bin = join(tempDir(), 'bin');
  mkdirSync(bin);
  for (const name of ['node', 'git', 'sh', 'cat', 'ln', 'printenv', 'bwrap', 'socat', ...more]) {
    const found = spawnSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).stdout.trim();
    if (found) symlinkSync(found, join(bin, name));
  }
  return bin;
}
