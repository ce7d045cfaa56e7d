// Needs cargo, uv, pnpm, yarn, bun, go and git-lfs on PATH.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { verify } from '../../src/gate/verify.js';
import { checkOut } from '../../src/git/checkout.js';
import { listJobs } from '../../src/jobs/list.js';
import { makeRepo, scrubbedEnv, tempDir } from '../support/repo.js';
import { locked, withToolchains } from '../support/toolchains.js';
import { openGate } from './support.js';

const open = (files) => openGate(files, {}, { env: withToolchains(scrubbedEnv()) });

test('a Cargo task builds only its own crate, and no binary reads another checkout', async () => {
  const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n`;
  const source = (value, expected = 1) =>
    `pub fn one() -> u8 { ${value} }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_one() {\n        assert_eq!(super::one(), ${expected});\n    }\n}\n`;
  const files = {
    'Cargo.toml': '[workspace]\nmembers = ["a", "b", "c"]\nresolver = "2"\n',
    ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}/Cargo.toml`, crate(name)])),
    'a/src/lib.rs': source(1),
    'b/src/lib.rs': source(1),
    'c/src/lib.rs':
      '#[test]\nfn here() { assert!(std::env::current_dir().unwrap().starts_with(env!("CARGO_MANIFEST_DIR"))); }\n',
  };
  const gate = await open(await locked(files, 'Cargo.lock', ['cargo', 'generate-lockfile']));
  expect(gate.baseline.unusable).toBeUndefined();
  for (const name of ['a', 'b']) {
    const request = gate.propose({ [`${name}/src/lib.rs`]: source('2 - 1') });
    expect((await verify(gate.profile, request)).failure).toBeUndefined();
    const [job] = await listJobs(gate.profile, request.id);
    const built = readFileSync(job.stdout, 'utf8').match(/(?<=Compiling )[ab]\b/g);
    expect(built).toEqual([name]);
  }
  const { weakened } = await gate.attempt({ 'a/src/lib.rs': source(2, 2) });
  expect(weakened).toEqual([{ file: 'a/src/lib.rs', problem: 'fails', test: 'a › tests::is_one' }]);
});

test('an editable install by uv tests the commit, also when the manifest changed', async () => {
  const manifest =
    '[project]\nname = "sample"\nversion = "0.1.0"\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n';
  const files = {
    'pyproject.toml': manifest,
    'src/sample/__init__.py': 'ONE = 1\n',
    'test_one.py':
      'import unittest, sample\nclass One(unittest.TestCase):\n    def test_one(self):\n        self.assertEqual(sample.ONE, 1)\n',
  };
  const gate = await open(await locked(files, 'uv.lock', ['uv', 'lock']));
  expect(gate.baseline.unusable).toBeUndefined();
  expect((await gate.attempt({ 'src/sample/__init__.py': 'ONE = 2\n' })).failure.output).toContain('2 != 1');
  expect((await gate.attempt({ 'pyproject.toml': `${manifest}# Edited.\n` })).failure).toBeUndefined();
});

test.each([
  ['yarn', 'yarn.lock'],
  ['bun', 'bun.lock'],
])('%s installs from its lockfile, and again for a task that adds a package', async (manager, lockfile) => {
  const project = (dependencies) => {
    const test = `node -e "${Object.keys(dependencies).map((name) => `require('${name}')`)}"`;
    return locked({ 'package.json': JSON.stringify({ dependencies, scripts: { test } }) }, lockfile, [
      manager,
      'install',
    ]);
  };
  const gate = await open(await project({ ms: '2.1.3' }));
  expect(gate.baseline.runs).toMatchObject([{ role: 'setup', result: 'green' }, { result: 'green' }]);
  const result = await gate.attempt(await project({ ms: '2.1.3', bytes: '3.1.2' }));
  expect([result.failure, result.green]).toEqual([undefined, true]);
});

test('a Go task is proven', async () => {
  const suite = (name) => `package m\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\t${name}()\n}\n`;
  const files = {
    'go.mod': 'module example.com/m\n\ngo 1.20\n',
    'a.go': 'package m\n\nfunc A() {}\n',
    'a_test.go': suite('A'),
  };
  const gate = await openGate(files, {});
  expect(gate.baseline.unusable).toBeUndefined();
  const result = await gate.attempt({ 'b.go': 'package m\n\nfunc B() {}\n', 'b_test.go': suite('B') });
  expect(result).toMatchObject({ green: true, weakened: [], receipt: { evidence: 'proven' } });
});

test('a checkout holds the content of LFS files', async () => {
  const repo = makeRepo();
  repo.git('lfs', 'install', '--local', '--skip-repo');
  repo.git('lfs', 'track', '*.bin');
  const commit = repo.commit({ 'a.bin': 'content' });
  expect(repo.git('show', 'HEAD:a.bin')).toContain('oid sha256:');
  const dir = tempDir();
  await checkOut(repo.profile(), dir, commit);
  expect(readFileSync(join(dir, 'a.bin'), 'utf8')).toBe('content');
});

test("Rust's inline tests prove a fix, whatever components the toolchain file asks for", async () => {
  const source = (body, tests) => `pub fn half(n: u8) -> u8 { ${body} }\n\n#[cfg(test)]\nmod tests {\n${tests}}\n`;
  const halves = (n) =>
    `    #[test]\n    fn halves_${n}() {\n        assert_eq!(super::half(${n}), ${n / 2});\n    }\n`;
  const gate = await open({
    'Cargo.toml': '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"\n',
    'rust-toolchain.toml': '[toolchain]\ncomponents = ["llvm-tools"]\n',
    'src/lib.rs': source('n - 1', halves(2)),
  });
  const evidenceOf = async (text) => (await gate.attempt({ 'src/lib.rs': text })).receipt.evidence;
  expect(await evidenceOf(source('n / 2', halves(2) + halves(8)))).toBe('proven');
  expect(await evidenceOf(source('n - 2 + 1', halves(2) + halves(2).replace('halves', 'again')))).toBe('checked');
});

test("behind a pnpm script, a member's tests still run after those of its dependency fail", async () => {
  const member = (name, more) => JSON.stringify({ name, version: '1.0.0', scripts: { test: 'node --test' }, ...more });
  const asserts = (holds) => `require('node:test')('holds', () => require('node:assert')(${holds}));\n`;
  const gate = await open({
    'package.json': JSON.stringify({ scripts: { test: 'pnpm --color -r run test' } }),
    'pnpm-workspace.yaml': 'packages: [packages/*]\n',
    'packages/a/package.json': member('a'),
    'packages/a/a.test.js': asserts(false),
    'packages/b/package.json': member('b', { dependencies: { a: 'workspace:*' } }),
    'packages/b/index.js': 'exports.ok = true;\n',
    'packages/b/b.test.js': asserts("require('.').ok"),
  });
  expect(gate.baseline.outlook.evidence).toBe('proven');
  expect((await gate.attempt({ 'packages/b/index.js': 'exports.ok = false;\n' })).green).toBe(false);
});

test("behind a pnpm script, a member's script that fails with no tests is red", async () => {
  const gate = await open({
    'package.json': JSON.stringify({ scripts: { test: 'pnpm -r run test' } }),
    'pnpm-workspace.yaml': 'packages: [packages/*]\n',
    'packages/a/package.json': JSON.stringify({ name: 'a', scripts: { test: 'node check.js' } }),
    'packages/a/check.js': "require('./index.js');\n",
    'packages/a/index.js': '',
  });
  const { failure } = await gate.attempt({ 'packages/a/index.js': 'throw new Error("broken");\n' });
  expect(failure.output).toContain('broken');
});

test("an install script under pnpm gets the job's short temporary folder, also where Nightshift runs as root", async () => {
  const gate = await openGate({
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ scripts: { prepare: 'test "$TMPDIR" = "$TMP"', test: 'true' }, workspaces: [] }),
    'pnpm-workspace.yaml': 'packages: []\n',
  });
  expect([gate.project.setup, gate.baseline.unusable]).toEqual([['pnpm install --no-lockfile'], undefined]);
});
