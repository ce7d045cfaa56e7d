import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/home/paths.js';
import { prepareNight, serviceEnv } from '../support/night.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

// npm keeps the caller's own settings here, since it needs the registry.
const LIMIT = 900_000;
const npm = (cwd, ...args) =>
  execa('npm', ['--loglevel=error', ...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd });

const registry = {
  npm_config_registry: (await execa('npm', ['config', 'get', 'registry'])).stdout,
  npm_config_cache: (await execa('npm', ['config', 'get', 'cache'])).stdout,
};

/** A repository of the working copy's files, with nothing installed or built. */
async function freshClone() {
  const clone = makeRepo({}, { origin: false });
  const { stdout } = await execa('git', ['ls-files', '-z', '-co', '--exclude-standard'], { cwd: packageFile() });
  for (const file of stdout.split('\0').filter((each) => each && existsSync(packageFile(each))))
    cpSync(packageFile(file), join(clone.repo, file));
  clone.commit({});
  return clone.repo;
}

async function expectNight(command, args = ['start'], cwd = tempDir()) {
  const { repo, env, pushed } = await prepareNight({ todo: ['One'], env: serviceEnv() });
  const { stdout } = await execa(command, [...args, '--wait', '--json', '--repo', repo], {
    cwd,
    env: { ...env, ...registry },
    extendEnv: false,
  });
  expect([JSON.parse(stdout).tasks[0].status, pushed()]).toEqual(['done', ['nightshift/one']]);
}

test(
  'on a fresh clone, start-night sets up all that it needs and no agent CLI',
  async () => {
    const clone = await freshClone();
    await expectNight('npm', ['run', '-s', 'start-night', '--'], clone);
    expect(existsSync(join(clone, 'test/agent-clis/node_modules'))).toBe(false);
  },
  LIMIT,
);

test(
  'a tarball installs globally and runs a night; a git URL is told to be packed first',
  async () => {
    const [url, prefix] = [`git+file://${await freshClone()}`, tempDir()];
    const install = (what) => npm(prefix, 'install', '--global', '--prefix', prefix, what);
    await expect(install(url)).rejects.toMatchObject({ stderr: expect.stringContaining('Pack it first') });
    await install(`./${(await npm(prefix, 'pack', '--silent', url)).stdout}`);
    await expectNight(join(prefix, 'bin', 'nightshift'));
  },
  LIMIT,
);

const CONSUMER = `import { type NightRecord, startNight, watchNight } from 'nightshift';
const first: NightRecord = await startNight({ repo: process.argv.at(-1) ?? '.', env: process.env });
for await (const record of watchNight(first, process.env)) {
  // @ts-expect-error
  if (record.status === 'finished') break;
  if (record.status !== 'complete') continue;
  console.log(JSON.stringify(record));
  break;
}`;

test(
  'a git URL installs into a project, whose TypeScript runs a night through the client',
  async () => {
    const project = tempDir();
    writeFiles(project, { 'package.json': '{"type":"module"}', 'night.ts': CONSUMER });
    await npm(project, 'install', `git+file://${await freshClone()}`, '@types/node@20');
    const options = '--strict --module nodenext --target es2022 --types node --skipLibCheck night.ts';
    await execa(packageFile('node_modules/.bin/tsc'), options.split(' '), { cwd: project });
    await expectNight('node', ['night.js'], project);
  },
  LIMIT,
);
