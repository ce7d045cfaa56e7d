import { existsSync, readdirSync } from 'node:fs';
import { execa } from 'execa';
import { packageFile } from '../../src/home/paths.js';
import { nightshift } from '../support/night.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

function expectRefusal({ exitCode, stdout, stderr }, message) {
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at |^failed/m);
  expect([exitCode, stdout]).toEqual([1, '']);
}

describe('before anything is started', () => {
  const { repo, env, git } = makeRepo({ 'TODO.md': '- [ ] One\n' });
  const cli = (...args) => nightshift(args, { env, cwd: repo });
  afterEach(() => {
    expect(existsSync(env.NIGHTSHIFT_HOME)).toBe(false);
    expect(git('status', '--porcelain', '--ignored')).toBe('');
  });

  test.each([
    ['strat', /unknown command 'strat'.*Did you mean start/s],
    ['start --paralel 2', /unknown option '--paralel'.*Did you mean --parallel/s],
    ['start TODO.md', /too many arguments.*--help/s],
    ['start --parallel 0', /'0' is invalid. Expected a whole number/],
    ['start --parallel 500', /parallel is 500.*64.*start --help/s],
    ['start --until 7pm', /'7pm' is invalid. Expected a time of day, such as 07:00/],
    ['start --only 2-4', /'2-4' is invalid/],
    ['start --max-cost=-5', /'-5' is invalid. Expected dollars/],
    ['start --objective faster', /objective.measure is missing.*--measure/],
    ['start --repo absent', /absent is not a folder.*--repo/s],
    ['skip', /missing required argument 'task'/],
    ['stop', /No night has run.*nightshift start/s],
  ])('nightshift %s', async (line, message) => expectRefusal(await cli(...line.split(' '), '--json'), message));

  test('a folder that is no repository, and a repository with no commits', async () => {
    const folder = tempDir();
    expectRefusal(await cli('start', '--repo', folder), /not a git repository.*git init/s);
    expect(readdirSync(folder)).toEqual([]);
    git('init', folder);
    expectRefusal(await cli('start', '--repo', folder), /no commits.*git commit/s);
    expect(readdirSync(folder)).toEqual(['.git']);
  });

  test('an unknown settings key, whose control characters stay off the terminal', async () => {
    writeFiles(repo, { 'nightshift.yaml': 'limits: {"nite\\e[2J": 8h}\n' });
    const result = await cli('start');
    writeFiles(repo, { 'nightshift.yaml': null });
    expectRefusal(result, /unknown key limits\.nite.*night, tasks.*Correct nightshift\.yaml/s);
    expect(result.stderr).not.toContain('\u001b');
  });

  test('a flag that npm keeps for itself, for want of --', async () => {
    const args = ['run', '-s', '--prefix', packageFile(), 'start-night', '--no-push'];
    expectRefusal(
      await execa('npm', args, {
        cwd: repo,
        env: { ...env, NPM_CONFIG_UPDATE_NOTIFIER: 'false' },
        extendEnv: false,
        reject: false,
      }),
      /Put -- before/,
    );
  });

  test('native Windows is told of WSL 2', async () => {
    const windows = encodeURIComponent('Object.defineProperty(process, "platform", { value: "win32" })');
    const NODE_OPTIONS = `--import=data:text/javascript,${windows}`;
    expectRefusal(await nightshift(['start'], { env: { ...env, NODE_OPTIONS }, cwd: repo }), /WSL 2.*wsl --install/s);
  });
});
