// Needs pip, uv, poetry, pnpm, yarn, cargo, go and a C compiler, and PyPI and the npm registry.

import { execFileSync } from 'node:child_process';
import { verify } from '../../src/gate/verify.js';
import { listJobs } from '../../src/jobs/list.js';
import { scrubbedEnv, tempDir, writeFiles } from '../support/repo.js';
import { locked, withToolchains } from '../support/toolchains.js';
import { openGate } from './support.js';

/** `attempt` gives the failure of a commit whose check is `script`, and the names of the jobs that it took. */
async function open(files, settings) {
  const trust = ['PIP_CERT', 'REQUESTS_CA_BUNDLE'].flatMap((name) =>
    process.env[name] ? [[name, process.env[name]]] : [],
  );
  const env = { ...withToolchains(scrubbedEnv()), ...Object.fromEntries(trust) };
  const gate = await openGate({ 'check.sh': 'true', ...files }, { checks: 'bash -ex check.sh', ...settings }, { env });
  expect(gate.baseline.unusable).toBeUndefined();
  return async (changes, script) => {
    const request = gate.propose({ ...changes, 'check.sh': script }, { prove: false });
    const { failure } = await verify(gate.profile, request);
    const jobs = (await listJobs(gate.profile, request.id)).map(({ id }) => id.split('.').at(-1));
    return { failure, setups: jobs.filter((name) => /^(build|install)/.test(name)).sort() };
  };
}

const pyproject = (backend, requires, dependencies = '"six"') =>
  `[project]\nname = "sample"\nversion = "0.1.0"\nrequires-python = ">=3.9"\ndependencies = [${dependencies}]\n[build-system]\nrequires = ["${requires}"]\nbuild-backend = "${backend}"\n`;
const SETUPTOOLS = pyproject('setuptools.build_meta', 'setuptools');
const PACKAGE = { 'src/sample/__init__.py': 'ONE = 1\n', 'src/sample/old/__init__.py': 'OLD = 1\n', 'README.md': '' };
const EDIT = { 'src/sample/__init__.py': 'ONE = 2\n', 'src/sample/old/__init__.py': null };
const IS_EDITED = `.venv/bin/python -c 'import six, sample, importlib.util as u; assert sample.ONE == 2; assert not u.find_spec("sample.old")'`;
const VENV = 'python3 -m venv .venv';

test.each([
  ['pip install .', {}, [VENV, '.venv/bin/pip install .'], ['build1-2']],
  [
    'a requirements line',
    { 'requirements.txt': '.\n' },
    [`${VENV} && .venv/bin/pip install -r requirements.txt`],
    ['build1-1'],
  ],
  [
    'a wheel',
    {},
    [VENV, '.venv/bin/pip wheel -w dist .', '.venv/bin/pip install --no-index -f dist sample'],
    ['build1-2', 'build1-3'],
  ],
  ['uv pip install .', {}, ['uv venv', 'uv pip install .'], ['build1-2']],
  ['uv sync --no-editable', {}, ['uv sync --no-editable'], ['build1-1']],
])('%s tests the commit, also when it adds a package', async (_, files, setup, setups) => {
  const attempt = await open({ 'pyproject.toml': SETUPTOOLS, ...PACKAGE, ...files }, { setup });
  expect(await attempt(EDIT, IS_EDITED)).toEqual({ failure: undefined, setups });
  const added = { ...EDIT, 'pyproject.toml': pyproject('setuptools.build_meta', 'setuptools', '"six", "idna"') };
  expect((await attempt(added, `${IS_EDITED}; .venv/bin/python -c 'import idna'`)).failure).toBeUndefined();
});

test('a path dependency that Poetry copies follows the commit', async () => {
  const files = {
    'pyproject.toml':
      '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.9"\nsample = { path = "lib" }\n',
    'lib/pyproject.toml': SETUPTOOLS,
    ...inFolder('lib', PACKAGE),
  };
  const attempt = await open(files, { setup: 'poetry install' });
  expect(await attempt(inFolder('lib', EDIT), IS_EDITED)).toEqual({ failure: undefined, setups: ['build1-1'] });
});

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

test('a plain editable install is never made again', async () => {
  const attempt = await open({ 'pyproject.toml': SETUPTOOLS, ...PACKAGE });
  const changes = { ...EDIT, 'src/sample/new.py': '', 'README.md': 'More', 'new.txt': '' };
  expect(await attempt(changes, IS_EDITED)).toEqual({ failure: undefined, setups: [] });
});

test.each([
  ['pip', undefined],
  ['uv', 'uv sync'],
])('the compiled extension of an editable install by %s follows the commit', async (_, setup) => {
  const source = (value) => `int value(void) { return ${value}; }\nvoid PyInit_fast(void) {}\n`;
  const script = 'from setuptools import setup, Extension\nsetup(ext_modules=[Extension("sample.fast", ["fast.c"])])\n';
  const attempt = await open(
    { 'pyproject.toml': SETUPTOOLS, ...PACKAGE, 'setup.py': script, 'fast.c': source(1) },
    { setup },
  );
  const check = `.venv/bin/python -c 'import ctypes, glob; assert ctypes.CDLL(glob.glob("src/sample/fast*.so")[0]).value() == 2'`;
  expect(await attempt({ 'fast.c': source(2) }, check)).toEqual({ failure: undefined, setups: [expect.any(String)] });
});

const ADDED = (() => {
  const cwd = tempDir();
  writeFiles(cwd, {
    'package/package.json': '{"name":"added","version":"1.0.0","scripts":{"postinstall":"touch ran"}}',
  });
  return execFileSync('tar', ['-cz', 'package'], { cwd });
})();

test.each([
  ['npm', 'package-lock.json'],
  ['pnpm', 'pnpm-lock.yaml'],
  ['yarn', 'yarn.lock'],
])(
  "%s builds and copies the commit's code, and runs no install script of a package that the commit adds",
  async (manager, lockfile) => {
    const project = (more) => {
      const manifest = {
        scripts: { prepare: 'mkdir -p out && cp src/* out' },
        dependencies: { ms: '2.1.3', own: 'file:own', ...more },
      };
      const files = {
        'package.json': JSON.stringify(manifest),
        'own/package.json': '{"name":"own","version":"1.0.0"}',
        'own/index.js': 'old',
        'added.tgz': ADDED,
        'src/a': 'old',
        'src/b': '',
      };
      return locked(files, lockfile, [manager, 'install', '--ignore-scripts']);
    };
    const attempt = await open(await project());
    const edit = { 'src/a': 'new', 'src/b': null, 'own/index.js': 'new' };
    const check = 'grep new out/a; test ! -e out/b; grep new node_modules/own/index.js; test -e node_modules/ms';
    expect(await attempt(edit, check)).toEqual({ failure: undefined, setups: ['build1-1'] });
    const unscripted = `${check}; test -e node_modules/added/package.json; test ! -e node_modules/added/ran`;
    expect(
      (await attempt({ ...(await project({ added: 'file:added.tgz' })), ...edit }, unscripted)).failure,
    ).toBeUndefined();
  },
);

const CRATE = '[package]\nname = "tool"\nversion = "0.1.0"\nedition = "2021"\n';
const prints = (text) => `fn main() { println!("${text}"); }\n`;

test('cargo install --path installs the commit', async () => {
  const attempt = await open(
    { 'Cargo.toml': CRATE, 'src/main.rs': prints('old') },
    { setup: 'cargo install --path .' },
  );
  expect(
    (await attempt({ 'src/main.rs': prints('new') }, '"$CARGO_HOME/bin/tool" | grep new')).failure,
  ).toBeUndefined();
});

test("Cargo's cache keeps neither a deleted program nor a file that a build script no longer writes", async () => {
  const files = {
    'Cargo.toml': CRATE,
    'src/main.rs': prints('main'),
    'src/bin/old.rs': prints('old'),
    'data/a.txt': '',
    'data/b.txt': '',
    'build.rs': `fn main() { for file in std::fs::read_dir("data").unwrap().flatten() {
      std::fs::copy(file.path(), std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join(file.file_name())).unwrap(); } }`,
    'check.sh': 'cargo build',
  };
  const attempt = await open(files);
  const check =
    'cargo build; test -x target/debug/tool; test ! -e target/debug/old; ls target/debug/build/*/out/a.txt; test ! -e target/debug/build/*/out/b.txt';
  expect(await attempt({ 'src/bin/old.rs': null, 'data/b.txt': null }, check)).toEqual({
    failure: undefined,
    setups: [],
  });
});

test('go install installs the commit', async () => {
  const main = (text) => `package main\n\nimport "fmt"\n\nfunc main() { fmt.Println("${text}") }\n`;
  const files = { 'go.mod': 'module example.com/tool\n\ngo 1.20\n', 'main.go': main('old') };
  const attempt = await open(files, { setup: 'GOBIN=$PWD/bin go install .' });
  expect((await attempt({ 'main.go': main('new') }, 'bin/tool | grep new')).failure).toBeUndefined();
});
