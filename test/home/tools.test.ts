import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, relative } from 'node:path';
import { ensureTools } from '../../src/home/install-tools.js';
import { downloadTemporal, temporalRelease } from '../../src/home/temporal-release.js';
import { findProgram, findTool } from '../../src/home/tools.js';
import { startProxy } from '../support/http-proxy.js';
import { scrubbedEnv, tempDir, writeFiles } from '../support/repo.js';

const script = '#!/bin/sh\necho hello\n';
// The fifth argument is the prefix.
const conda = (ending = '') => `#!/bin/sh
echo "$*" >> "$HOME/calls"
mkdir -p "$5/bin"
for name in socat temporal; do echo '#!/bin/sh' > "$5/bin/$name"; chmod +x "$5/bin/$name"; done
${ending}`;

/** A machine whose PATH holds only these programs. */
async function machine(programs = {}) {
  const PATH = tempDir();
  writeFiles(PATH, programs);
  for (const name of ['mkdir', 'chmod']) symlinkSync(await findProgram(name, process.env), join(PATH, name));
  return { ...scrubbedEnv(), PATH };
}
const calls = (env) => readFileSync(join(env.HOME, 'calls'), 'utf8').trim().split('\n');

test('the setting comes before PATH, and a wrong setting is refused', async () => {
  const env = await machine({ temporal: script, other: script, plain: 'text' });
  const withSetting = (name) => findTool('temporal', { ...env, NIGHTSHIFT_TEMPORAL_BIN: join(env.PATH, name) });
  expect(await findTool('temporal', env)).toBe(join(env.PATH, 'temporal'));
  expect(await withSetting('other')).toBe(join(env.PATH, 'other'));
  for (const name of ['absent', 'plain', '.']) await expect(withSetting(name)).rejects.toThrow(/not an executable/);
});

test('a relative PATH entry is never searched', async () => {
  const env = await machine({ socat: script });
  expect(await findTool('socat', { ...env, PATH: relative('.', env.PATH) })).toBeUndefined();
});

test('what is missing comes from conda-forge once, for every home, however many ask at once', async () => {
  const env = await machine({ micromamba: conda(), bwrap: script });
  const lines = [];
  const found = await Promise.all(
    ['a', 'b', 'c'].map((NIGHTSHIFT_HOME) =>
      ensureTools(['bwrap', 'socat', 'temporal'], { ...env, NIGHTSHIFT_HOME }, (line) => lines.push(line)),
    ),
  );
  const cached = (name) => join(env.HOME, '.cache/nightshift/tools/bin', name);
  expect(found).toEqual(
    Array(3).fill({ bwrap: join(env.PATH, 'bwrap'), socat: cached('socat'), temporal: cached('temporal') }),
  );
  expect(calls(env)).toEqual([
    expect.stringMatching(/--override-channels --channel conda-forge socat temporalio-cli$/),
  ]);
  expect(lines.join('\n')).toContain('from conda-forge');
});

test('an install that is killed half way is never found, and the next one succeeds', async () => {
  const env = await machine({ conda: conda('kill -9 $$') });
  await expect(ensureTools(['socat'], env)).rejects.toThrow(/SIGKILL/);
  expect(await findTool('socat', env)).toBeUndefined();
  writeFiles(env.PATH, { conda: conda() });
  expect(await ensureTools(['socat'], env)).toEqual({ socat: await findTool('socat', env) });
});

test('with no way to install, the refusal gives one command for all of them', async () => {
  await expect(ensureTools(['socat', 'bwrap'], await machine())).rejects.toMatchObject({
    name: 'Refusal',
    repair: expect.stringMatching(/^Run: (sudo apt-get|brew) install socat bubblewrap$/),
  });
});

describe("Temporal's release", () => {
  const source = tempDir();
  writeFiles(source, { temporal: script, LICENSE: 'MIT' });
  const archive = execFileSync('tar', ['-czf', '-', '-C', source, 'LICENSE', 'temporal']);
  const sha256 = createHash('sha256').update(archive).digest('hex');
  const server = createServer(({ url }, response) => {
    if (url === '/moved') response.writeHead(302, { location: '/whole' }).end();
    else if (url === '/absent') response.writeHead(404).end();
    else response.end(url === '/whole' ? archive : Buffer.concat([archive, Buffer.alloc(512)]));
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => server.close().closeAllConnections());
  const at = (path) => ({ url: `http://127.0.0.1:${server.address().port}/${path}`, sha256 });

  test('is unpacked only if it has the pinned checksum', async () => {
    const folder = tempDir();
    await expect(downloadTemporal(folder, at('changed'), {})).rejects.toThrow(`not ${sha256}`);
    await expect(downloadTemporal(folder, at('absent'), {})).rejects.toThrow(/answered 404/);
    expect(readdirSync(folder)).toEqual([]);
    await downloadTemporal(folder, at('moved'), {});
    expect(execFileSync(join(folder, 'temporal'), { encoding: 'utf8' })).toBe('hello\n');
  });

  test('is not fetched for a platform with no checksum', () => {
    expect(temporalRelease({ platform: 'linux', arch: 'x64' }).url).toMatch(/_linux_amd64\.tar\.gz$/);
    expect(() => temporalRelease({ platform: 'linux', arch: 'riscv64' })).toThrow('No checksum');
  });

  test("is asked for through the shell's proxy, and a failure gives the install command", async () => {
    const proxy = await startProxy();
    const env = { ...(await machine()), HTTPS_PROXY: proxy.address };
    await expect(ensureTools(['temporal'], env)).rejects.toMatchObject({
      message: expect.stringContaining('502'),
      repair: expect.stringContaining('temporal'),
    });
    expect([proxy.hosts, await findTool('temporal', env)]).toEqual([['github.com:443'], undefined]);
  });
});
