// NIGHTSHIFT_TEST_PROJECTS names a folder of git clones. Each gets a night with no settings file: its own install and
// checks, and the real agent CLIs against the scripted model.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pointAgentsAt, startModel } from '../support/model.js';
import { nightshift, serviceEnv } from '../support/night.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { withToolchains } from '../support/toolchains.js';

const folder = process.env.NIGHTSHIFT_TEST_PROJECTS;
const SOURCE = /^((src|lib|\w+)\/)?(?!\.|.*(test|spec|bench|config|build|script))[\w-]+\.(js|ts|rs|go|py)$/;

(folder ? test : test.skip).each(folder ? readdirSync(folder) : ['a real project'])(
  'a task in %s is done, with no settings file',
  async (name) => {
    const root = tempDir();
    const repo = join(root, name);
    const shell = withToolchains(serviceEnv());
    const git = (cwd, ...args) =>
      execFileSync('git', args, { cwd, env: shell, encoding: 'utf8', stdio: 'pipe' }).trim();
    git(root, 'clone', '--bare', join(folder, name), 'origin.git');
    git(root, 'clone', 'origin.git', repo);
    const file = git(repo, 'ls-files')
      .split('\n')
      .find((path) => SOURCE.test(path) && !/test|bench|script|doc/.test(path));
    writeFiles(root, { 'tasks.md': '- [ ] Mark the end of the module\n' });

    const latest = async () => JSON.parse((await nightshift(['status', '--json'], { env, cwd: repo })).stdout);
    const model = await startModel(async ({ step, turn }) => {
      if (step !== 'implement' || turn > 0) return;
      const { prepare, checks } = (await latest()).setup.project;
      const commands = [...prepare, ...checks.filter(({ where }) => where !== 'ci').map(({ run }) => run)];
      const comment = `${file.endsWith('.py') ? '#' : '//'} The module ends here.`;
      return {
        shell: `printf '\\n${comment}\\n' >> ${file}; (${commands.join(' && ')}) 2>&1 | tail; echo "status $PIPESTATUS"`,
      };
    });
    const env = pointAgentsAt(model, shell);
    const started = await nightshift(['start', '--wait', '--json', '--tasks', join(root, 'tasks.md')], {
      env,
      cwd: repo,
    });

    expect(started.exitCode === 0 || started.stderr).toBe(true);
    const { tasks, setup, log } = JSON.parse(started.stdout);
    const told = readFileSync(log, 'utf8');
    expect({ told, runs: setup.baseline.runs.filter(({ result }) => result !== 'green') }).toEqual({ told, runs: [] });
    expect(setup.baseline.runs.some(({ tests }) => tests?.passed > 0)).toBe(true);
    expect(tasks).toMatchObject([{ status: 'done', evidence: 'checked', reviewsPending: false }]);
    // The agent could run the checks in its own worktree too.
    expect(model.requests.find(({ step, turn }) => step === 'implement' && turn === 1).results[0]).toMatch(/status 0/);
    expect(git(join(root, 'origin.git'), 'diff', '--name-only', 'HEAD', tasks[0].branch)).toBe(file);
    expect(git(repo, 'status', '--porcelain')).toBe('');
  },
  900_000,
);
