import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/home/paths.js';
import { serviceEnv } from '../support/night.js';
import { tempDir } from '../support/repo.js';

// The packed files beside only the declared dependencies. install.slow.ts has npm do the whole install.
const folder = tempDir();
const installed = join(folder, 'node_modules', 'nightshift');
const env = { ...serviceEnv(), TMPDIR: folder, NPM_CONFIG_UPDATE_NOTIFIER: 'false' };
const run = (program, args, cwd = folder) => execa(program, args, { cwd, env, extendEnv: false, stdin: 'ignore' });
const manifest = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
let demo;

beforeAll(async () => {
  await run('npm', ['pack', '--ignore-scripts', '--pack-destination', folder], packageFile());
  mkdirSync(installed, { recursive: true });
  await run('tar', ['-xzf', `nightshift-${manifest.version}.tgz`, '--strip-components=1', '-C', installed]);
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(join(folder, 'node_modules', name)), { recursive: true });
    symlinkSync(packageFile('node_modules', name), join(folder, 'node_modules', name));
  }
  demo = await run(join(installed, manifest.bin.nightshift), ['demo', '--json']);
});

test('the demo runs a real night from the packed files, and says that its agents are scripted', () => {
  const { tasks, log } = JSON.parse(demo.stdout);
  expect(tasks.map(({ status, evidence }) => evidence ?? status)).toEqual([...Array(4).fill('proven'), 'blocked']);
  expect(demo.stderr).toMatch(/agents are scripted.*Web UI/s);
  expect(readFileSync(log, 'utf8')).toContain('Round the Fahrenheit figure?');
});

test('the package exports the client and the JSON Schema', async () => {
  const script = `import { nightStatus, Refusal, steerNight } from 'nightshift';
    import schema from 'nightshift/schema.json' with { type: 'json' };
    const request = { repo: process.argv[1], env: process.env };
    const refused = await steerNight(request, { signal: 'pause' }).catch((error) => error instanceof Refusal);
    console.log((await nightStatus(request)).status, refused, schema.properties.parallel.default);`;
  const repo = dirname(dirname(JSON.parse(demo.stdout).log));
  expect((await run('node', ['--input-type=module', '-e', script, repo])).stdout).toBe('complete true 4');
});

test("installing it downloads no agent CLI, and puts none on npm's PATH", () => {
  const locked = Object.entries(JSON.parse(readFileSync(packageFile('package-lock.json'), 'utf8')).packages);
  const programs = locked.flatMap(([, { bin = {} }]) => Object.keys(bin));
  expect(programs).toContain('jest');
  expect(programs.filter((name) => ['claude', 'codex', 'pi'].includes(name))).toEqual([]);
});
