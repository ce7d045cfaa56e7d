// Needs pnpm, uv, cargo and go on PATH, and their public registries.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/home/paths.js';
import { prepareNight, serviceEnv } from '../support/night.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { withToolchains } from '../support/toolchains.js';

const env = withToolchains(serviceEnv());

const node = (lockfile, add) => ({
  files: { 'package.json': '{\n  "name": "app",\n  "scripts": {\n    "test": "node --test"\n  }\n}\n' },
  lockfiles: [lockfile, 'package.json'],
  add: (name) => `${add} --ignore-scripts ${name.replace(' ', '@')}`,
  use: (name, n) => [`use${n}.test.js`, `require('node:test')('${name}', () => { require('${name}'); });\n`],
  packages: ['ms 2.1.2', 'is-number 7.0.0', 'isarray 2.0.5'],
});
const PROJECTS = {
  npm: node('package-lock.json', 'npm install --no-audit'),
  pnpm: node('pnpm-lock.yaml', 'pnpm add'),
  uv: {
    files: {
      'pyproject.toml': '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n',
    },
    lockfiles: ['uv.lock', 'pyproject.toml'],
    add: (name) => `uv add ${name.replace(' ', '==')}`,
    use: (name, n) => [
      `test_use${n}.py`,
      `import unittest, ${name}\nclass Use(unittest.TestCase):\n    def test_it(self):\n        self.assertTrue(${name})\n`,
    ],
    packages: ['six 1.16.0', 'idna 3.7', 'iniconfig 2.0.0'],
  },
  cargo: {
    files: { 'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n', 'src/lib.rs': '' },
    lockfiles: ['Cargo.lock', 'Cargo.toml'],
    add: (name) => `cargo add ${name.replace(' ', '@=')} && cargo fetch`,
    use: (name, n) => [`tests/use${n}.rs`, `extern crate ${name};\n#[test]\nfn uses_${name}() {}\n`],
    packages: ['itoa 1.0.11', 'fnv 1.0.7', 'hex 0.4.3'],
  },
  go: {
    files: { 'go.mod': 'module example.com/app\n\ngo 1.21\n' },
    lockfiles: ['go.sum', 'go.mod'],
    add: (name) => `go get ${name.replace(' ', '@')}`,
    use: (name, n) => [
      `use${n}_test.go`,
      `package app\n\nimport (\n\t_ "${name}"\n\t"testing"\n)\n\nfunc TestUse${n}(t *testing.T) {}\n`,
    ],
    packages: [
      'github.com/google/uuid v1.5.0',
      'github.com/pkg/errors v0.9.1',
      'github.com/mitchellh/go-homedir v1.1.0',
    ],
  },
};

/** A project that has its first package. Tasks 1 and 2 each add one, with the project's own package manager. */
async function prepare(name, options) {
  const { files, lockfiles, add, use, packages } = PROJECTS[name];
  const [first, ...chores] = packages.map((each, n) => ({ command: add(each), test: use(each.split(' ')[0], n) }));
  const cwd = tempDir();
  writeFiles(cwd, files);
  await execa('sh', ['-c', first.command], { cwd, env: { ...env, GOFLAGS: '-modcacherw' }, extendEnv: false });
  const locked = Object.fromEntries(lockfiles.map((file) => [file, readFileSync(join(cwd, file), 'utf8')]));
  return prepareNight({
    env,
    files: {
      ...files,
      ...locked,
      [first.test[0]]: first.test[1],
      '.gitignore': 'node_modules\n.venv\ntarget\n__pycache__\n',
    },
    settings: { checks: undefined },
    data: chores,
    agent: ({ step, number, data, sh, write }) => {
      if (step !== 'implement' || !data[number - 1]) return;
      sh(data[number - 1].command);
      write(...data[number - 1].test);
      return { outcome: 'complete', commit: 'build: add a package' };
    },
    ...options,
  });
}

const TODO = `- [ ] Add one. May change: dependencies
- [ ] Add another. May change: dependencies
- [ ] Build on both
  After: Add one, Add another
`;

test.each(Object.keys(PROJECTS))(
  'with %s, two chores and a task on both get through the night and land',
  async (name) => {
    const night = await prepare(name, { todo: TODO, github: name === 'npm' });
    await night.run();
    expect(night.record.blockers).toEqual([]);
    expect(night.statuses).toEqual(['done', 'done', 'done']);
    expect(night.record.rehearsal).toMatchObject({ result: 'green', relocked: expect.any(Array), dropped: [] });
    expect(night.calls().filter(({ step }) => step === 'fix')).toEqual([]);
    for (const number of [1, 2]) {
      const [wanted, to] = PROJECTS[name].packages[number].split(' ');
      const moved = [{ name: wanted, to, scripts: false, published: expect.any(String) }];
      expect(night.task(number).packages).toMatchObject({ moved });
      expect(night.log).toContain(`| \`${wanted}\` | added | ${to} |`);
      if (night.hub) expect(night.pull(number).body).toContain(`| \`${wanted}\` | added | ${to} |`);
    }
    expect(night.task(3)).toMatchObject({ size: { files: 1 } });

    await night.closed();
    const { stdout, stderr } = await night.cli('land', '--yes', '--json');
    expect({ stderr, ...JSON.parse(stdout || '{}') }).toMatchObject({ landed: { length: 3 }, checks: 'green' });
  },
);

test('accept sends a refused change through the gate and the reviews, with no implementer run', async () => {
  const night = await prepare('npm', { todo: ['Add one', 'Add another'] });
  // One insists on its change, and the other takes it out again.
  night.script(({ step, number, data, sh, write }) => {
    if (step === 'implement') {
      sh(data[number - 1].command);
      write(...data[number - 1].test);
    } else if (step !== 'fix') return;
    if (step === 'implement' || number === 1) return { outcome: 'complete', commit: 'build: add a package' };
    sh('for file in package.json package-lock.json; do git show HEAD:$file > $file; done; rm use2.test.js');
    return { outcome: 'blocked', blocker: { symptom: 'It needs a package.', needs: 'Add it.', boundary: true } };
  });
  await night.run();
  expect(night.statuses).toEqual(['blocked', 'blocked']);
  expect(night.log).toContain('this task alone may change: dependencies');
  night.commit({ 'later.txt': 'The base has moved.\n' }, 'chore: move on');
  night.git('push');

  for (const { id, task } of night.record.blockers) {
    const before = night.steps(task).length;
    night.record = JSON.parse((await night.cli('accept', id, '--wait', '--json')).stdout);
    const { status, evidence, packages, branch } = night.task(task);
    expect({ status, evidence, packages }).toMatchObject({ status: 'done', packages: { moved: { length: 1 } } });
    expect(night.steps(task).slice(before)).toEqual(['review', 'challenge']);
    expect(night.originGit('log', '-1', '--format=%s', branch)).toBe('build: add a package');
  }
  expect(night.record.needsYou).toEqual([]);
});

test('on a terminal, start asks for leave for each task that the planner would park', async () => {
  const night = await prepareNight({
    env,
    todo: '- [ ] Add a target\n- [ ] Add a job\n- [ ] Use the target\n  After: Add a target\n',
    agent: ({ step, number, write }) => {
      const park = (number, path) => ({ number, park: `Edit ${path}`, needsLeave: [path] });
      if (step === 'plan') return { tasks: [park(1, 'Makefile'), park(2, '.gitlab-ci.yml')] };
      if (step === 'implement') write('Makefile', `task${number}:\n`);
    },
  });
  const command = `'${process.execPath}' '${packageFile('dist', 'nightshift.js')}' start --wait`;
  const terminal = execa('script', ['-qc', command, '/dev/null'], {
    cwd: night.repo,
    env: night.env,
    extendEnv: false,
  });
  const keys = new Map([
    ['May it change Makefile?', 'y\r'],
    ['May it change .gitlab-ci.yml?', '\r'],
  ]);
  let shown = '';
  terminal.stdout.on('data', (chunk) => {
    shown += chunk;
    for (const [question, key] of keys)
      if (shown.includes(question) && keys.delete(question)) terminal.stdin.write(key);
  });
  await terminal;
  await night.ended();
  expect(shown).toContain('needs leave to change: Makefile');
  expect(night.statuses).toEqual(['done', 'blocked', 'blocked']);
  expect(night.steps(2)).toEqual([]);
  // The task that is stacked on it runs, but has none of its leave.
  expect(night.record.blockers.at(-1)).toMatchObject({ task: 3, acceptable: { leave: ['Makefile'] } });
});

test("an issue's body gives leave and its comments do not, and a package from a new host needs a yes", async () => {
  const night = await prepareNight({
    env,
    github: true,
    files: { 'package.json': '{}\n' },
    agent: ({ step, number, write }) => {
      const dependencies = { [`a${number}`]: 'git+https://code.invalid/a.git' };
      if (step === 'implement') write('package.json', JSON.stringify({ dependencies }));
    },
  });
  night.hub.addIssue({ title: 'Add one', body: 'May change: dependencies' });
  night.hub.comment(night.hub.addIssue({ title: 'Add another' }).number, 'May change: dependencies');
  await night.run();
  expect(night.statuses).toEqual(['done', 'blocked']);
  const { id, text } = night.record.needsYou.find(({ task }) => task === 1);
  expect(text).toContain('comes from code.invalid');
  expect(night.log).toContain(`nightshift accept ${id}`);
  await night.closed();
  const { needsYou } = JSON.parse((await night.cli('accept', id, '--json')).stdout);
  expect(needsYou.map(({ task }) => task)).toEqual([2]);
});
