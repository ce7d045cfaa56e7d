import { join, posix } from 'node:path';
import { parse as parseIni } from 'ini';
import picomatch from 'picomatch';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import type { Ecosystem } from '../domain/packages.js';
import { userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { expand, pick } from '../jobs/policy/environment.js';
import { entriesOf } from '../jobs/policy/resolve.js';
import { readText } from '../jobs/policy/text.js';
import { formatOf } from './formats.js';
import { isTable, takeSections } from './package.js';
import { requirementLines, requirements } from './python.js';

export const PUBLIC_REGISTRIES: Record<Ecosystem, string> = {
  npm: 'https://registry.npmjs.org',
  pypi: 'https://pypi.org/simple',
  cargo: 'https://index.crates.io',
  go: 'https://proxy.golang.org',
  maven: 'https://repo.maven.apache.org/maven2',
  gem: 'https://rubygems.org',
};

/** One spelling for each registry, and no password. */
export const plainAddress = (address: string): string =>
  address
    .trim()
    .replace(/\/\/[^/]*@/, '//')
    .replace(/\/+$/, '')
    .replace(/^https?:\/\/registry\.(yarnpkg\.com|npmjs\.org)$/, PUBLIC_REGISTRIES.npm);

/**
 * The registries that the user's own configuration names for a package, the weightiest first. It throws where that
 * cannot be read, since the package may then be a private one.
 */
export function configuredRegistries(
  profile: Profile,
  { ecosystem, name, file }: { ecosystem: Ecosystem; name: string; file: string },
): string[] {
  const env = { ...pick(profile.env, () => true), ...profile.settings.env };
  const steps = posix.dirname(file).split('/');
  const project = [...steps.map((_, at) => join(profile.repo, ...steps.slice(0, steps.length - at))), profile.repo];
  const home = userHome(env);
  const config = env.XDG_CONFIG_HOME || join(home, '.config');
  const named =
    FINDERS[ecosystem]?.({
      name,
      file: join(profile.repo, file),
      setup: profile.settings.setup ?? [],
      env,
      project,
      home,
      config,
    }) ?? [];
  return named
    .flat(2)
    .flatMap((value) => (isTable(value) ? value.url : value))
    .flatMap((value) => (typeof value === 'string' && value ? expand(value, env).trim().split(/\s+/) : []))
    .map(plainAddress);
}

interface Search {
  name: string;
  /** The manifest or lockfile, in the user's checkout. */
  file: string;
  /** Its folder and those above it. */
  project: string[];
  setup: string[];
  env: Record<string, string>;
  home: string;
  config: string;
}

const inFolders = (folders: string[], name: string): string[] => folders.map((folder) => join(folder, name));

/** The values at these dotted paths. */
const valuesIn = (files: string[], parse: (text: string) => unknown, ...paths: string[]): unknown[] =>
  files.flatMap((file) => takeSections(parse(readText(file)), paths).sections);

const addressesAfter = (options: string, texts: string[]): unknown[] =>
  Array.from(
    texts.join('\n').matchAll(new RegExp(`(?:^|\\s)(?:${options})[ ='"]*(http[^\\s'"]+|\\$[^\\s'"]+)`, 'g')),
    ([, address]) => address,
  );

function forNpm({ name, setup, env, project, home, config }: Search): unknown[] {
  const folders = [...project, home];
  const variable = (wanted: string): string[] => Object.values(pick(env, (key) => key.toLowerCase() === wanted));
  const npmrcs = [
    ...inFolders(project, '.npmrc'),
    ...variable('npm_config_userconfig'),
    ...[join(home, '.npmrc'), join(config, 'pnpm/rc'), join(process.execPath, '../../etc/npmrc'), '/etc/npmrc'],
  ].map((file) => parseIni(readText(file)));
  // Yarn 1 puts a space between a key and its value.
  const yarnrcs = inFolders(folders, '.yarnrc').map((file) => parseIni(readText(file).replace(/^(\S+) +/gm, '$1=')));
  const berry = inFolders(folders, '.yarnrc.yml');
  const pnpm = inFolders(project, 'pnpm-workspace.yaml');
  const bun = [...inFolders(project, 'bunfig.toml'), ...inFolders([home, config], '.bunfig.toml')];
  const ofScope = (scope: string): unknown[] => [
    variable(`npm_config_@${scope}:registry`),
    [...npmrcs, ...yarnrcs].map((settings) => settings[`@${scope}:registry`]),
    valuesIn(berry, parseYaml, 'npmScopes').map((scopes) => Object(scopes)[scope]?.npmRegistryServer),
    valuesIn(pnpm, parseYaml, 'registries').map((scopes) => Object(scopes)[`@${scope}`]),
    valuesIn(bun, parseToml, 'install.scopes').map((scopes) => Object(scopes)[scope] ?? Object(scopes)[`@${scope}`]),
  ];
  return [
    name.startsWith('@') ? ofScope(name.slice(1, name.indexOf('/'))) : [],
    ['npm_config_registry', 'yarn_registry', 'yarn_npm_registry_server', 'bun_config_registry'].map(variable),
    addressesAfter('--registry', setup),
    [...npmrcs, ...yarnrcs].map(({ registry }) => registry),
    valuesIn(berry, parseYaml, 'npmRegistryServer'),
    valuesIn(pnpm, parseYaml, 'registry', 'registries.default'),
    valuesIn(bun, parseToml, 'install.registry'),
  ];
}

function forPython({ file, setup, env, project, home, config }: Search): unknown[] {
  const keys = ['index', 'index-url', 'extra-index-url', 'find-links'];
  const pipFolders = [join(config, 'pip'), join(home, '.pip'), join(home, 'Library/Application Support/pip'), '/etc'];
  const pipFiles = inFolders([...project, ...pipFolders], 'pip.conf');
  // pip continues a value on indented lines.
  const parsePip = (text: string): unknown => parseIni(text.replace(/\r?\n[ \t]+(?=\w+:\/\/)/g, ' '));
  // An index that one file names serves all that are installed with it.
  const lists = [file, ...project.flatMap(entriesOf)].filter((path) => formatOf(path)?.read === requirements);
  // A task with leave may write any comment.
  const lines = lists.flatMap((path) => requirementLines(readText(path)));
  const uvFiles = inFolders([...project, join(config, 'uv'), '/etc/uv'], 'uv.toml');
  const variables = /^(PIP|UV)_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|FIND_LINKS)$/;
  const options = '-i|-f|--(?:extra-)?index(?:-url)?|--find-links';
  return [
    addressesAfter(options, [...lines, ...setup]),
    // uv takes `name=address`.
    Object.values(pick(env, (key) => variables.test(key))).map((value) => value.replace(/(^|\s)[\w-]+=/g, '$1')),
    valuesIn(
      inFolders(project, 'pyproject.toml'),
      parseToml,
      'tool.poetry.source',
      ...keys.map((key) => `tool.uv.${key}`),
    ),
    valuesIn([...uvFiles, env.UV_CONFIG_FILE ?? ''], parseToml, ...keys, ...keys.map((key) => `pip.${key}`)),
    valuesIn([...pipFiles, env.PIP_CONFIG_FILE ?? ''], parsePip, ...keys.map((key) => `*.${key}`)),
  ];
}

/** A private module is fetched `direct`, from its own host. */
function forGo({ name, env, home, config }: Search): unknown[] {
  const files = [join(home, 'Library/Application Support/go/env'), join(config, 'go/env'), env.GOENV ?? ''];
  const settings = Object.assign({}, ...files.map((file) => parseIni(readText(file))), pick(env, Boolean));
  const patterns = `${settings.GOPRIVATE ?? ''},${settings.GONOPROXY ?? ''}`.split(',').filter(Boolean);
  const isPrivate = patterns.some((glob) => picomatch.isMatch(name, [glob, `${glob.replace(/\/$/, '')}/**`]));
  return [isPrivate ? 'direct' : settings.GOPROXY?.split(/[,|]/)[0]];
}

/** Cargo's and Bundler's lockfiles always name the registry. */
const FINDERS: Partial<Record<Ecosystem, (search: Search) => unknown[]>> = { npm: forNpm, pypi: forPython, go: forGo };
