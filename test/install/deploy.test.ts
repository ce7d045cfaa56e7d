import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'yaml';
import { packageFile } from '../../src/home/paths.js';
import { findProgram } from '../../src/home/tools.js';
import { makeRepo, scrubbedEnv, writeFiles } from '../support/repo.js';

const read = (name) => readFileSync(packageFile('deploy', name), 'utf8');
const compose = await findProgram('docker-compose', process.env);

test('ports are published on loopback only, no secret has a default, and the worker is not root', () => {
  const services = Object.values(parse(read('compose.yaml')).services);
  expect(services.flatMap(({ ports = [] }) => ports)).toEqual(['127.0.0.1:7233:7233', '127.0.0.1:8233:8080']);
  const variables = services.flatMap(({ environment = {} }) => Object.entries(environment));
  const secrets = variables.filter(([name, value]) => /PASSWORD|PWD|TOKEN|KEY/.test(name) && value !== null);
  expect(secrets.map(([, value]) => value)).toEqual(
    Array(4).fill(expect.stringMatching(/^\$\{(POSTGRES_PASSWORD|NIGHTSHIFT_KEY):\?/)),
  );
  expect(read('env.example')).not.toMatch(/^\w+=./m);
  expect(read('Dockerfile').match(/^USER .*/gm)).toEqual(['USER node']);
});

(compose ? test : test.skip)('Compose accepts the file, and only with a password', async () => {
  const env = { ...scrubbedEnv(), REPO_URL: 'https://example.com/a/b', NIGHTSHIFT_USER: 'me' };
  const args = ['--env-file', 'env.example', 'config', '--quiet'];
  const config = (more) =>
    execa(compose, args, { cwd: packageFile('deploy'), env: { ...env, ...more }, extendEnv: false });
  await config({ POSTGRES_PASSWORD: 'made-up' });
  await expect(config()).rejects.toMatchObject({ stderr: expect.stringContaining('POSTGRES_PASSWORD') });
});

test("the image's entry point clones once, keeps the clone current, and never takes another repository's", async () => {
  const { origin, root, commit, git, env: bare } = makeRepo();
  writeFiles(root, { 'bin/nightshift': '#!/bin/sh\necho "$1 $2 $4 $(git -C "$3" rev-parse HEAD)"\n' });
  const env = { ...bare, PATH: `${join(root, 'bin')}:${bare.PATH}`, NIGHTSHIFT_USER: 'me', GH_TOKEN: 'made-up' };
  const run = (program, args, { REPO_URL, input }) =>
    execa(program, args, {
      cwd: root,
      env: { ...env, REPO_URL, GIT_TERMINAL_PROMPT: '0' },
      extendEnv: false,
      input,
      reject: false,
    });
  const start = (REPO_URL) => run(packageFile('deploy', 'start-worker.sh'), ['--parallel=2'], { REPO_URL });

  expect((await start(origin)).stdout).toBe(`worker --repo --parallel=2 ${git('rev-parse', 'HEAD')}`);
  const later = commit({ 'nightshift.yaml': 'parallel: 1\n' });
  git('push');
  expect((await start(origin)).stdout).toContain(later);
  expect(await start('https://git.invalid/a/b')).toMatchObject({ exitCode: 1, stdout: '' });

  const passwordFor = async (host) =>
    (await run('git', ['credential', 'fill'], { input: `url=https://${host}\n` })).stdout;
  expect(await passwordFor('git.invalid')).toContain('password=made-up');
  expect(await passwordFor('other.invalid')).toBe('');
});
