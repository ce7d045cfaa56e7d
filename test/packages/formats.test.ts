import fc from 'fast-check';
import { formatOf } from '../../src/packages/formats.js';

const read = (path, text) => formatOf(path).read(text);
const json = JSON.stringify;
const NPM = 'https://registry.npmjs.org';
const listed = (path, text) =>
  read(path, text).packages.map(({ name, version, registry, url, path, scripts }) =>
    [name, version, registry, url && `url ${url}`, path && `path ${path}`, scripts && 'scripts']
      .filter(Boolean)
      .join(' '),
  );

test.each([
  [
    'package.json',
    json({
      dependencies: { a: '^1.0.0', b: 'npm:@s/c@2', d: 'me/d#v1', e: 'file:../e', f: 'workspace:*', g: 'g.tgz' },
      overrides: { h: { i: 'link:i' } },
    }),
    [
      'a ^1.0.0',
      '@s/c 2',
      'd me/d#v1 url https://github.com/me/d#v1',
      'e file:../e path ../e',
      'g g.tgz path g.tgz',
      'i link:i path i',
    ],
  ],
  [
    'package-lock.json',
    json({
      packages: {
        '': { name: 'app' },
        'node_modules/@s/a': { version: '1.0.0', resolved: `${NPM}/@s/a/-/a-1.0.0.tgz`, hasInstallScript: true },
        'node_modules/@s/a/node_modules/b': { version: '2.0.0', resolved: `${NPM}/other/-/other-2.0.0.tgz` },
        'node_modules/c': { resolved: 'packages/c', link: true },
      },
    }),
    [`@s/a 1.0.0 ${NPM} scripts`, `b 2.0.0 url ${NPM}/other/-/other-2.0.0.tgz`, 'c path packages/c'],
  ],
  [
    'npm-shrinkwrap.json',
    json({ dependencies: { a: { version: '1.0.0', dependencies: { b: { version: 'file:b' } } } } }),
    ['a 1.0.0', 'b file:b path b'],
  ],
  [
    'pnpm-lock.yaml',
    `lockfileVersion: '9.0'
importers:
  web: {dependencies: {ui: {specifier: 'workspace:*', version: 'link:../ui'}}}
packages:
  '@s/a@1.0.0': {resolution: {integrity: x}}
  b@file:b: {resolution: {directory: b, type: directory}}`,
    ['@s/a 1.0.0', 'b file:b path b', 'ui path web/../ui'],
  ],
  ['pnpm-lock.yaml', "lockfileVersion: '6.0'\npackages:\n  /a@1.0.0(@s/b@2.0.0): {}", ['a 1.0.0']],
  [
    'pnpm-lock.yaml',
    "lockfileVersion: '9.0'\npackages:\n  a@1.0.0: {<<: {resolution: {directory: b}}}",
    ['a 1.0.0 path b'],
  ],
  ['Cargo.toml', '[dependencies]\na = { git = "FILE:///a" }', ['a path FILE:///a']],
  ['pnpm-lock.yaml', 'lockfileVersion: 5.4\npackages:\n  /@s/a_b/1.0.0_c@2.0.0: {}', ['@s/a_b 1.0.0']],
  [
    'yarn.lock',
    `# yarn lockfile v1\n\n"x@npm:a@1", a@^1:\n  version "1.0.0"\n  resolved "${NPM}/a/-/a-1.0.0.tgz#0f"\n`,
    [`a 1.0.0 ${NPM}`, `a 1.0.0 ${NPM}`],
  ],
  [
    'yarn.lock',
    `__metadata: {version: 8}
"a@npm:^1": {version: 1.0.0, resolution: "a@npm:1.0.0"}
"a@patch:a": {version: 1.0.0, resolution: "a@patch:a@npm%3A1.0.0#optional!builtin<compat/a>::version=1.0.0"}
"b@portal:b": {version: 0.0.0, resolution: "b@portal:./b::locator=app"}`,
    ['a 1.0.0', 'a 1.0.0', 'b 0.0.0 path ./b'],
  ],
  [
    'bun.lock',
    '{"packages": {"x": ["a@1.0.0", "", {}, "sha"], "b": ["b@workspace:b"],},}',
    ['a 1.0.0', 'b workspace:b path b'],
  ],
  [
    'pyproject.toml',
    `[project]
dependencies = ["A_b[x]>=1; python_version < '3.12'", "c @ file:///c"]
[tool.poetry.group.dev.dependencies]
d = { path = "d" }`,
    ['a-b >=1', 'c path file:///c', 'd path d'],
  ],
  ['requirements/dev.txt', '-r base.txt\na==1.0 \\\n  --hash=sha256:00 # via b\n./c\nd.whl\n', ['a 1.0']],
  [
    'uv.lock',
    `[[package]]
name = "a-b"
version = "1.0"
source = { registry = "https://pypi.org/simple" }
sdist = { url = "https://files.pythonhosted.org/p/a_b-1.0.tar.gz" }
[[package]]
name = "c"
version = "1.0"
source = { registry = "https://pypi.org/simple" }
wheels = [{ url = "https://example.com/c-1.0-py3-none-any.whl" }]`,
    ['a-b 1.0 https://pypi.org/simple scripts', 'c 1.0 url https://example.com/c-1.0-py3-none-any.whl'],
  ],
  [
    'poetry.lock',
    '[[package]]\nname = "A"\nversion = "1"\nfiles = [{file = "a-1.tar.gz"}]',
    ['a 1 https://pypi.org/simple scripts'],
  ],
  [
    'Cargo.toml',
    `[target.'cfg(unix)'.dependencies]\na = "1"\nx = { package = "b", path = "b" }\nc.workspace = true`,
    ['a 1', 'b path b'],
  ],
  [
    'Cargo.lock',
    `[[package]]\nname = "app"\nversion = "0.1.0"
[[package]]\nname = "a"\nversion = "1.0.0"\nsource = "registry+https://github.com/rust-lang/crates.io-index"`,
    ['a 1.0.0'],
  ],
  [
    'go.mod',
    'module m\nrequire (\n\t"a.dev/a" v1.0.0 // indirect\n)\nreplace a.dev/a v1.0.0 => ./a\n',
    ['a.dev/a v1.0.0', 'a.dev/a path ./a'],
  ],
  [
    'Gemfile.lock',
    'GEM\n  remote: https://rubygems.org/\n  specs:\n    a (1.0-java)\n      b (>= 1)\n',
    ['a 1.0 https://rubygems.org/'],
  ],
])('%s names its packages (%#)', (path, text, packages) => {
  expect(listed(path, text)).toEqual(packages);
});

const pom = (version, { plugin = '1', more = '' } = {}) => `<project>
<properties><a.version>${version}</a.version><p.version>${plugin}</p.version></properties>
<dependencies><dependency><artifactId>a</artifactId><version>\${a.version}</version></dependency>${more}</dependencies>
<build><plugins><plugin><version>\${p.version}</version></plugin></plugins></build></project>`;

test.each([
  ['package.json', '{}', '{"pnpm": {"overrides": {"a": "1"}}}', '{"pnpm": {"onlyBuiltDependencies": ["a"]}}'],
  ['package.json', '{"name": "a"}', '{"name": "a", "devDependencies": {"b": "1"}}', '{"name": "a", "scripts": {}}'],
  ['pnpm-workspace.yaml', 'packages: [a]', 'packages: [a]\ncatalog: {b: 1}', 'packages: [a, b]'],
  ['pyproject.toml', '', '[dependency-groups]\ndev = ["a"]', '[tool.pytest.ini_options]\naddopts = "--co"'],
  ['pyproject.toml', '', '[tool.poetry.dependencies]\na = "1"', '[[tool.uv.index]]\nurl = "https://example.com"'],
  ['requirements.txt', 'a==1\n', 'a==2\nb\n', 'a==1\n--extra-index-url https://example.com\n'],
  ['requirements.txt', 'a==1\n', '# pinned\na==1\n', 'a==1 --config-settings x=y\n'],
  ['requirements.txt', 'a==1\n', '', 'a==1 # note\f-e .\n'],
  ['requirements.txt', 'a==1\n', 'a==2\n', 'a==1.tar.gz\n'],
  ['requirements.txt', 'a==1\n-r b.txt\n', 'a==1 # b\n-r b.txt\n', 'a==1 # b \\\n-r b.txt\n'],
  ['package.json', '{}', '{"dependencies": {}}', '{"__proto__": {"jest": {}}}'],
  ['pyproject.toml', '', '[tool.poetry.dependencies]\na = "1"', '[tool.poetry.dependencies]\npython = "3.9"'],
  ['go.mod', 'module m\n', 'module m\ntoolchain go1.24.1\n', 'module m\ntoolchain go1.24.1-mine\n'],
  ['pom.xml', pom(1), pom(2), pom(1).replaceAll('a.version', 'maven-surefire-plugin.version')],
  ['Cargo.toml', '', '[dependencies]\na = "1"\n[features]\na = ["dep:a"]', '[features]\ndefault = ["a"]'],
  ['go.mod', 'module m\ngo 1.21\n', 'module m\ngo 1.23\nrequire a.dev/a v1.0.0\n', 'module m\ngodebug x=1\n'],
  ['pom.xml', pom(1), pom(2, { more: '<dependency/>' }), pom(1, { plugin: '2' })],
  ['Gemfile', "gem 'a'\n", "gem 'a', '~> 2.0', require: false\n", "gem 'a', `touch x`\n"],
  ['Gemfile', "gem 'a'\n", 'gem \'a\'\ngem "b"\n', "gem 'a', path: 'a'\n"],
])('in %s, a change of dependencies is told from any other (%#)', (path, base, chore, other) => {
  const rest = (text) => json(read(path, text).rest);
  expect(rest(chore)).toBe(rest(base));
  expect(rest(other)).not.toBe(rest(base));
});

test('whatever else a package.json holds is kept out of its dependencies', () => {
  const others = fc.dictionary(fc.constantFrom('scripts', 'jest', 'bin', 'exports', 'config'), fc.jsonValue());
  const wanted = fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), fc.stringMatching(/^\^?\d\.\d$/));
  fc.assert(
    fc.property(others, wanted, (rest, dependencies) => {
      const reading = read('package.json', json({ ...rest, dependencies }));
      expect(json(reading.rest ?? {})).toBe(json(rest));
      expect(Object.fromEntries(reading.packages.map(({ name, version }) => [name, version]))).toEqual(dependencies);
    }),
    { seed: 1 },
  );
});
