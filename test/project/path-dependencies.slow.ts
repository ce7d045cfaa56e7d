// Needs npm, pnpm, yarn, bun, cargo, go, uv and python3 on PATH, and PyPI.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { runBaseline } from '../../src/gate/baseline.js';
import { verify } from '../../src/gate/verify.js';
import { discoverProject } from '../../src/project/discover.js';
import { prepareWorktree } from '../../src/project/prepare-worktree.js';
import { runShell } from '../../src/project/shell.js';
import { makeRepo, scrubbedEnv, writeFiles } from '../support/repo.js';
import { withToolchains } from '../support/toolchains.js';

const node = (version, lock) => ({
  project: {
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({
      dependencies: { shared: version },
      scripts: { test: `node -e "require('shared')"` },
    }),
  },
  beside: { 'shared/package.json': '{"name": "shared", "version": "1.0.0"}', 'shared/index.js': '' },
  lock,
});

const python = (backend, files, lock) => ({
  project: {
    '.gitignore': '.venv\n',
    'test_a.py': 'import shared, unittest\nclass A(unittest.TestCase):\n  def test_a(self): pass\n',
    ...files,
  },
  beside: {
    'shared/pyproject.toml': `[project]\nname = "shared"\nversion = "1"\n${backend}`,
    'shared/src/shared/__init__.py': '',
  },
  lock,
});

const UV_BUILD = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n';
const uvProject =
  '[project]\nname = "a"\nversion = "1"\ndependencies = ["shared"]\n[tool.uv.sources]\nshared = { path = "../shared", editable = true }\n';

const SHAPES = {
  npm: node('file:../shared', 'npm install'),
  'pnpm, linked': node('link:../shared', 'pnpm install'),
  'pnpm, copied': node('file:../shared', 'pnpm install'),
  yarn: node('link:../shared', 'yarn install'),
  bun: node('file:../shared', 'bun install'),
  cargo: {
    project: {
      '.gitignore': 'target\n',
      'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\n[dependencies]\nshared = { path = "../mono/shared" }\n',
      'src/lib.rs': 'extern crate shared;\n#[test]\nfn works() {}\n',
    },
    beside: {
      'mono/Cargo.toml': '[workspace]\nmembers = ["shared", "other"]\n[workspace.package]\nversion = "0.1.0"\n',
      'mono/shared/Cargo.toml': '[package]\nname = "shared"\nversion.workspace = true\n',
      'mono/shared/src/lib.rs': '',
      'mono/other/Cargo.toml': '[package]\nname = "other"\n',
      'mono/other/src/lib.rs': '',
    },
    lock: 'cargo generate-lockfile',
  },
  go: {
    project: {
      'go.mod': 'module a\ngo 1.21\nrequire example.com/shared v0.0.0\nreplace example.com/shared => ../shared\n',
      'a_test.go': 'package a\n\nimport (\n\t_ "example.com/shared"\n\t"testing"\n)\n\nfunc TestA(t *testing.T) {}\n',
    },
    beside: { 'shared/go.mod': 'module example.com/shared\ngo 1.21\n', 'shared/s.go': 'package shared\n' },
  },
  uv: python(UV_BUILD, { 'pyproject.toml': uvProject }, 'uv lock'),
  'pip and setuptools': python('', { 'requirements.txt': '-e ../shared\n' }),
};

// With no sandbox the links are real ones, as they are on macOS.
describe.each([true, false])('with the sandbox set to %s', (sandbox) => {
  test.each(Object.entries(SHAPES))(
    '%s finds its dependency in the baseline, a worktree and the gate',
    async (_, shape) => {
      const repo = makeRepo(shape.project, { origin: false, env: withToolchains(scrubbedEnv()) });
      writeFiles(repo.root, shape.beside);
      if (shape.lock) await execa('sh', ['-c', shape.lock], { cwd: repo.repo, env: repo.env, extendEnv: false });
      const base = repo.commit({});
      const profile = repo.profile({ sandbox });
      const project = await discoverProject(profile, base);
      const baseline = await runBaseline(profile, { id: 'baseline', project, commit: base });
      expect(baseline.unusable).toBeUndefined();

      const dir = join(profile.worktrees, 'task');
      repo.git('worktree', 'add', '--detach', dir);
      expect(await prepareWorktree(profile, { id: 't1.prepare', project, dir, commit: base })).toEqual({});
      const command = project.checks.at(-1).run;
      const job = await runShell(profile, { id: 't1.agent', kind: 'agent', cwd: dir, command, timeoutMs: 120_000 });
      expect(job.exitCode === 0 ? '' : readFileSync(job.stdout, 'utf8')).toBe('');

      const commit = repo.commit({ 'new.txt': '' });
      const { failure } = await verify(profile, { id: 't1.gate', project, baseline, base, commit });
      expect(failure).toBeUndefined();
    },
  );
});
