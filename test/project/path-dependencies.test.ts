import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'yaml';
import { runBaseline } from '../../src/gate/baseline.js';
import { verify } from '../../src/gate/verify.js';
import { probePathDependencies } from '../../src/preflight/path-dependencies.js';
import { pathsInManifest } from '../../src/project/manifest-paths.js';
import { makeSite } from '../jobs/support.js';
import { makeRepo, writeFiles } from '../support/repo.js';

const needing = (...paths) =>
  JSON.stringify({ dependencies: Object.fromEntries(paths.map((path, at) => [`p${at}`, `file:${path}`])) });

test.each([
  [
    'package.json',
    '{"main": "../no", "dependencies": {"a": "file:../a", "b": "link:../b", "c": "^1", "d": "../d"}}',
    'a b d',
  ],
  ['pnpm-workspace.yaml', 'packages: [apps/*, ../a]\noverrides: {b: "link:../b"}', 'a b'],
  [
    'Cargo.toml',
    '[lib]\npath = "../no"\n[dependencies]\na = { path = "../a" }\n[patch.crates-io.b]\npath = "../b"',
    'a b',
  ],
  [
    'Cargo.toml',
    '[workspace.dependencies]\na.path = "../a"\n[target."cfg(unix)".dependencies.b]\npath = "../b"',
    'a b',
  ],
  ['go.mod', 'module m // ../no\nreplace x.y/a => ../a\nreplace (\n\tx.y/b v1.0.0 => "../b" // ../no\n)', 'a b'],
  ['go.work', 'go 1.22\nuse (\n\t../a\n)\nuse ../b', 'a b'],
  [
    'pyproject.toml',
    '[tool.uv.sources]\na = { path = "../a" }\n[tool.poetry.group.dev.dependencies]\nb.path = "../b"',
    'a b',
  ],
  [
    'requirements-dev.txt',
    '-e ../a\n../b[x] ; python_version > "3"\n# ../no\nc==1\n-r ../no.txt\nd @ file:../d',
    'a b d',
  ],
])('%s names its path dependencies', (file, text, names) => {
  expect(pathsInManifest(file, text).sort()).toEqual(names.split(' ').map((name) => `../${name}`));
});

test('no comment names a path', () => {
  const property = fc.property(fc.string(), (text) => {
    expect(pathsInManifest('go.mod', `use ../a // ${text} ../no`)).toEqual(['../a']);
    expect(pathsInManifest('requirements.txt', `-e ../a # ${text} ../no`)).toEqual(['../a']);
  });
  fc.assert(property, { seed: 1 });
});

test("a worktree reads the base's path dependencies and theirs, and a task's own manifest opens nothing", async () => {
  const site = makeSite({ files: { 'web/package.json': needing('../../libs/shared', '../inside') } });
  writeFiles(site.root, {
    'libs/shared/package.json': needing('../../deep', '../../project'),
    'libs/shared/index.js': 'shared ',
    'libs/shared/.env': 'planted',
    'libs/unnamed/index.js': 'planted',
    'deep/package.json': '{}',
    'other/package.json': '"planted"',
  });
  expect(await probePathDependencies(site.profile, site.base)).toEqual([
    { verdict: 'ok', text: 'Jobs can read the dependencies at ../libs/shared, ../deep.' },
  ]);
  await site.sh(`echo '${needing('../other')}' > package.json; touch ../deep/written`, { kind: 'agent' });
  const paths = 'libs/shared/index.js libs/shared/.env libs/unnamed/index.js deep/package.json other/package.json';
  for (const from of ['..', site.root])
    expect((await site.sh(`for path in ${paths}; do cat ${from}/$path; done`)).out).toBe('shared {}');
  expect(existsSync(join(site.root, 'deep/written'))).toBe(false);
});

test.each([true, false])(
  "with the sandbox set to %s, the gate's checkouts reach a path dependency",
  async (sandbox) => {
    const repo = makeRepo({ 'package.json': needing('../shared') }, { origin: false });
    writeFiles(repo.root, { 'shared/package.json': '{}' });
    const profile = repo.profile({ sandbox });
    const project = { setup: [], prepare: [], format: [], checks: [{ run: 'cat ../shared/package.json' }] };
    const baseline = await runBaseline(profile, { id: 'baseline', project, commit: repo.base });
    const commit = repo.commit({ new: '' });
    const { failure } = await verify(profile, { id: 't1.gate', project, baseline, base: repo.base, commit });
    expect([baseline.runs[0].result, failure]).toEqual(['green', undefined]);
  },
);

test('preflight names what it does not open, and its line opens that', async () => {
  const site = makeSite({ files: { 'package.json': needing('../gone', '../data', '../keys', '..') } });
  writeFiles(site.root, { 'data/file': 'data' });
  writeFiles(site.home, { '.ssh/package.json': '{}' });
  symlinkSync(join(site.home, '.ssh'), join(site.root, 'keys'));
  const verdicts = await probePathDependencies(site.profile, site.base);
  expect(verdicts.flatMap(({ text }) => text.split('\n'))).toEqual(
    [/gone, which is not there/, /data.*no package/, /keys.*a login/, /\.\., .*your checkout/].map(
      expect.stringMatching,
    ),
  );
  const profile = site.withSettings(parse(verdicts[1].repair.replace(/.*\n/, '')));
  expect((await site.sh('cat ../data/file ../keys/package.json', {}, profile)).out).toBe('data');
  expect(JSON.stringify(await probePathDependencies(profile, site.base))).not.toContain('../data');
});

test('preflight names a package that setuptools would build in place', async () => {
  const site = makeSite({ files: { 'requirements.txt': '-e ../linked\n../built\n../hatch\n' } });
  const hatch = '[build-system]\nbuild-backend = "hatchling.build"\n';
  writeFiles(site.root, { 'linked/setup.py': '', 'built/setup.py': '', 'hatch/pyproject.toml': hatch });
  expect(await probePathDependencies(site.profile, site.base)).toMatchObject([
    { verdict: 'ok' },
    { verdict: 'warn', repair: expect.stringMatching(/write:\s+- \.\.\/built$/) },
  ]);
});
