import { isAbsolute, join } from 'node:path';
import { userHome } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';
import { cargoHome } from './caches.js';
import { expand, pick } from './environment.js';
import { type ProjectView, projectFiles } from './project.js';
import { readText, words } from './text.js';

const IN_HOME = words('.npmrc .yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .gemrc .bundle/config');
const IN_CONFIG = words('pnpm/rc pnpm/auth.ini pip/pip.conf uv/uv.toml pypoetry/config.toml pypoetry/auth.toml go/env');
const IN_PROJECT = words('.npmrc .yarnrc .yarnrc.yml bunfig.toml uv.toml pip.conf .cargo/config.toml');
const IN_SYSTEM = ['/etc/pip.conf', '/etc/npmrc', '/etc/uv/uv.toml', join(process.execPath, '../../etc/npmrc')];
const FILE_VARIABLES = words('NPM_CONFIG_USERCONFIG PIP_CONFIG_FILE UV_CONFIG_FILE');

const LOCKFILES = words(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock uv.lock poetry.lock
  Pipfile.lock requirements.txt requirements-dev.txt pyproject.toml Cargo.lock Gemfile Gemfile.lock
  .pre-commit-config.yaml`);
const WRAPPERS = words('.mvn/wrapper/maven-wrapper.properties gradle/wrapper/gradle-wrapper.properties');
// A lockfile also holds home pages and funding links, which nothing downloads.
const DOWNLOAD_LINE = /resolved|resolution|tarball|registry|source|remote|repo:|index|find-links|\burl = |git\+|\.tgz/;

// Upper case only: the lower-case ones are what `npm run` leaves behind.
export const MANAGER_VARIABLE =
  /^(NPM_CONFIG_(REGISTRY|USERCONFIG|CAFILE)|(YARN|COREPACK)_NPM_\w+|YARN_REGISTRY|COREPACK_INTEGRITY_KEYS|PIP_(CONFIG_FILE|(EXTRA_)?INDEX_URL|FIND_LINKS|NO_INDEX|TRUSTED_HOST)|UV_(CONFIG_FILE|\w*INDEX\w*)|POETRY_HTTP_BASIC_\w+|CARGO_REGISTRIES_\w+|BUNDLE_\w+__\w+|MVNW_(REPOURL|USERNAME|PASSWORD)|GO(NO)?PROXY|GOSUMDB|XDG_CONFIG_HOME)$/;

const GITHUB = words(
  'github.com codeload.github.com objects.githubusercontent.com release-assets.githubusercontent.com',
);

/** Where the tools that a file stands for fetch runtimes, headers and prebuilt binaries. */
const DOWNLOAD_HOSTS: Record<string, string[]> = {
  'package.json': [
    ...GITHUB,
    ...words(`nodejs.org cdn.playwright.dev playwright.download.prss.microsoft.com download.cypress.io cdn.cypress.io
      binaries.prisma.sh`),
  ],
  'pyproject.toml': [...GITHUB, 'releases.astral.sh'],
  '.pre-commit-config.yaml': [...GITHUB, 'nodejs.org', 'go.dev', 'dl.google.com'],
  'Cargo.toml': [...GITHUB, 'static.rust-lang.org'],
  'gradle/wrapper/gradle-wrapper.properties': [...GITHUB, 'services.gradle.org', 'downloads.gradle.org'],
  // The module proxy redirects large modules there.
  'go.mod': ['storage.googleapis.com'],
};

/** Corepack 0.35 and later find the proxy no other way. Checks go without, since it changes what Node's `fetch` does. */
export const NODE_USES_PROXY = { NODE_USE_ENV_PROXY: '1' };

/** What setup alone gets: the package managers' configuration, the variables that it names, and their hosts. */
export function registryAccess(
  profile: Profile,
  project: ProjectView,
  cwd: string,
): { env: Record<string, string>; read: string[]; hosts: string[] } {
  const configuration = readConfiguration(profile, project, cwd);
  const { env, userFiles, userText } = configuration;
  const forTools = Object.entries(DOWNLOAD_HOSTS).flatMap(([file, hosts]) =>
    projectFiles(project, cwd, file).length > 0 ? hosts : [],
  );
  return {
    env: { ...env, ...NODE_USES_PROXY },
    read: [...userFiles, ...certificateFiles(userText), env.NPM_CONFIG_CAFILE ?? ''].filter(isAbsolute),
    hosts: [...registryHosts(configuration, project, cwd), ...forTools],
  };
}

/** The registries that the user's configuration and checkout, or a job's variables, name. No agent can edit those. */
export function userRegistries(profile: Profile, project: ProjectView, jobEnv: Record<string, string>): string[] {
  const chosen = Object.values(pick(jobEnv, (name) => MANAGER_VARIABLE.test(name.toUpperCase())));
  const configured = registryHosts(readConfiguration(profile, project, profile.repo), project, profile.repo);
  return [...new Set([...configured, ...hostsIn(chosen.join('\n'))])];
}

/** The files of certificate authorities that the user has told their package managers of. */
export const userAuthorities = (profile: Profile, project: ProjectView): string[] =>
  certificateFiles(readConfiguration(profile, project, profile.repo).text);

interface Configuration {
  userFiles: string[];
  /** Of the user's and the system's files. */
  userText: string;
  /** Of the project's files too. */
  text: string;
  env: Record<string, string>;
}

function readConfiguration({ env: shell }: Profile, project: ProjectView, cwd: string): Configuration {
  const home = userHome(shell);
  const userFiles = [
    ...IN_HOME.map((name) => join(home, name)),
    ...IN_CONFIG.map((name) => join(shell.XDG_CONFIG_HOME || join(home, '.config'), name)),
    ...['config.toml', 'credentials.toml'].map((name) => join(cargoHome(shell), name)),
    ...FILE_VARIABLES.flatMap((name) => shell[name] || []),
  ];
  const userText = [...userFiles, ...IN_SYSTEM].map(readText).join('\n');
  const text = [userText, ...projectFiles(project, cwd, ...IN_PROJECT).map(readText)]
    .join('\n')
    .replace(/^[ \t]*[#;].*/gm, '');
  const named = new Set(Array.from(text.matchAll(/\$\{?([A-Za-z_]\w*)/g), ([, name]) => name));
  return { userFiles, userText, text, env: pick(shell, (name) => named.has(name) || MANAGER_VARIABLE.test(name)) };
}

function registryHosts({ text, env }: Configuration, project: ProjectView, cwd: string): Set<string> {
  const linesOf = (names: string[]) =>
    projectFiles(project, cwd, ...names).flatMap((file) => readText(file).split('\n'));
  const downloads = linesOf(LOCKFILES).filter((line) => DOWNLOAD_LINE.test(line));
  // A properties file escapes its colons.
  const distributions = linesOf(WRAPPERS)
    .filter((line) => /^\w+Url\b/.test(line))
    .map((line) => line.replaceAll('\\:', ':'));
  return hostsIn([expand(text, env), ...Object.values(env), ...downloads, ...distributions].join('\n'));
}

const certificateFiles = (text: string): string[] =>
  Array.from(text.matchAll(/^(?:cafile|cert|cainfo) *= *"?([^"\r\n]+)/gm), ([, path = '']) => path.trim());

function hostsIn(text: string): Set<string> {
  const urls = text.matchAll(/http(s?):\/\/(?:[^\s/@"']{0,500}@)?([\w.-]+)(?::(\d+))?/g);
  return new Set(Array.from(urls, ([, secure, host, port]) => `${host?.toLowerCase()}:${port ?? (secure ? 443 : 80)}`));
}
