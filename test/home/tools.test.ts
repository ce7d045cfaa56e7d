import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, relative } from 'node:path';
import { downloadTemporal, ensureTools } from '../../src/home/install-tools.js';
import { findProgram, findTool } from '../../src/home/tools.js';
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

test("Temporal's release is unpacked, and one that is cut short or absent fails", async () => {
  const source = tempDir();
  writeFiles(source, { temporal: script, LICENSE: 'MIT' });
  const archive = execFileSync('tar', ['-czf', '-', '-C', source, 'LICENSE', 'temporal']);
  const server = createServer(({ url }, response) => {
    const [, kind, rest] = url.split('/');
    if (kind === 'absent') response.writeHead(404).end();
    else if (rest === 'cli') response.end(JSON.stringify({ archiveUrl: `${origin}/${kind}/archive` }));
    else response.end(kind === 'whole' ? archive : archive.subarray(0, 60));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  try {
    const folder = tempDir();
    await downloadTemporal(folder, `${origin}/whole`);
    expect(execFileSync(join(folder, 'temporal'), { encoding: 'utf8' })).toBe('hello\n');
    await expect(downloadTemporal(tempDir(), `${origin}/short`)).rejects.toThrow(/tar/);
    await expect(downloadTemporal(tempDir(), `${origin}/absent`)).rejects.toThrow(/answered 404/);
  } finally {
    server.close();
  }
});
