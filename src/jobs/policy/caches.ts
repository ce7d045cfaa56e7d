import { existsSync, mkdirSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { basename, delimiter, join } from 'node:path';
import { writeFile } from 'atomically';
import { parse, stringify } from 'smol-toml';
import { z } from 'zod';
import { Refusal } from '../../domain/refusal.js';
import { type Env, nightDir, repoDir, userHome } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';
import { tempFiles } from '../folder.js';
import type { Rule } from '../launch.js';
import type { JobSpec } from '../spec.js';
import { dataHome } from './environment.js';
import { gradleHomeOf, lendGradleHome } from './gradle-home.js';
import { jvmCaches } from './jvm.js';
import { type ProjectView, projectFiles } from './project.js';
import { all, entriesOf } from './resolve.js';
import { readText } from './text.js';

/** Caches that their tool must be able to write. */
const OWN = {
  XDG_CACHE_HOME: 'xdg',
  XDG_STATE_HOME: 'state',
  npm_config_cache: 'npm',
  YARN_CACHE_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  GOPATH: 'go',
  BUNDLE_USER_HOME: 'bundler',
  GEM_SPEC_CACHE: 'gem-specs',
};

/** Downloads that work read-only. Once setup has filled one, a job with no copy uses that. */
const SHARED = {
  CARGO_HOME: 'cargo',
  GOMODCACHE: 'go-modules',
  PRE_COMMIT_HOME: 'pre-commit',
  COREPACK_HOME: 'corepack',
  // Where `mvnw` keeps Maven itself.
  MAVEN_USER_HOME: 'maven-wrapper',
  // Where pnpm keeps the version of itself that a project names.
  PNPM_HOME: 'pnpm-home',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  PLAYWRIGHT_BROWSERS_PATH: 'playwright',
  PUPPETEER_CACHE_DIR: 'puppeteer',
  CYPRESS_CACHE_FOLDER: 'cypress',
};

const CARGO_SETTINGS = ['config.toml', 'credentials.toml'];

/**
 * Setup keeps a cache for the repository. Other jobs read it, and write to one that dies with them, or else to a copy
 * of it. Where it can, a copy takes the original's place, since builds and installs remember their cache's path.
 */
export async function cachesFor(
  profile: Profile,
  project: ProjectView,
  { id, kind, cwd, caches, buildCaches, slot = 0 }: JobSpec,
  temp: string,
): Promise<{ env: Record<string, string>; rules: Rule[] }> {
  const original = setupCaches(profile);
  const copy = caches ?? (kind === 'agent' && existsSync(agentCachesMark(profile)) ? agentCaches(profile) : undefined);
  const inPlace = copy && profile.settings.sandbox && process.platform === 'linux';
  const setup = copy && !inPlace ? copy : original;
  const own = kind === 'setup' || copy ? setup : tempFiles(temp).cache;
  const builds = kind === 'setup' ? baseBuildCaches(profile) : buildCaches;
  const has = (name: string): boolean => projectFiles(project, cwd, name).length > 0;
  if (kind === 'setup') mkdirSync(own, { recursive: true, mode: 0o700 });
  if (builds) mkdirSync(builds, { recursive: true, mode: 0o700 });
  if (kind === 'setup' && has('Cargo.toml')) await configureCargo(profile.env, join(own, 'cargo'));

  // Hard links would let an edit in a worktree reach the cache.
  const env: Record<string, string> = { UV_LINK_MODE: 'copy', POETRY_VIRTUALENVS_IN_PROJECT: 'true' };
  for (const [name, folder] of Object.entries(OWN)) env[name] = join(own, folder);
  const shared = (folder: string): string => join(isFilled(join(setup, folder)) ? setup : own, folder);
  for (const [name, folder] of Object.entries(SHARED)) env[name] = shared(folder);
  // Browsers that the user has installed serve until setup downloads its own.
  const browsers = profile.env.PLAYWRIGHT_BROWSERS_PATH || join(userHome(profile.env), '.cache', 'ms-playwright');
  if (kind !== 'setup' && !isFilled(join(setup, 'playwright'))) env.PLAYWRIGHT_BROWSERS_PATH = browsers;
  if (kind !== 'setup') env.XDG_CONFIG_HOME = join(own, 'config');
  if (!existsSync(profile.env.UV_PYTHON_INSTALL_DIR || join(dataHome(profile.env), 'uv', 'python'))) {
    env.UV_PYTHON_INSTALL_DIR = shared('python');
  }
  // Yarn 2 and later keep their cache where the project says, and a committed one must stay in use.
  if (has('.yarnrc.yml')) delete env.YARN_CACHE_FOLDER;
  // Only for pnpm's projects, since npm warns of settings that it does not know.
  if (has('pnpm-lock.yaml') || has('pnpm-workspace.yaml')) {
    env.npm_config_store_dir = env.pnpm_config_store_dir = join(own, 'pnpm');
    env.npm_config_package_import_method = env.pnpm_config_package_import_method = 'clone-or-copy';
    // The default for all but root, whose install scripts would get a TMPDIR in the checkout, too long for a socket.
    if (profile.settings.sandbox) env.npm_config_unsafe_perm = env.pnpm_config_unsafe_perm = 'true';
  }
  // Native gems are built for one version of Ruby.
  if (has('Gemfile')) Object.assign(env, gemVariables(profile.env, shared(`gems-${project.versions.Ruby ?? 'any'}`)));
  if (kind === 'setup') env.BUNDLE_USER_CONFIG = join(userHome(profile.env), '.bundle', 'config');
  const basesGradle = join(baseBuildCaches(profile), 'gradle');
  const isImplementers = slot > 0 && slot <= profile.settings.parallel;
  const borrows = !isImplementers && copy === agentCaches(profile) && existsSync(basesGradle);
  const agentsGradle = borrows ? await lendGradleHome(profile, id, basesGradle, copy) : gradleHomeOf(slot);
  const jvm = jvmCaches(profile, {
    folder: builds ?? own,
    gradle: builds ? 'gradle' : agentsGradle,
    tmp: tempFiles(temp).tmp,
  });
  env.GOCACHE = join(buildCaches ?? own, 'go-build');
  env.GOFLAGS = `-modcacherw ${profile.env.GOFLAGS ?? ''}`.trim();
  return {
    env: { ...env, ...jvm.env },
    rules: [
      { path: original, mode: 'read' },
      inPlace ? { path: original, mode: 'swap', target: copy } : { path: own, mode: 'write' },
      ...all('write', builds ? [builds] : []),
      ...jvm.rules,
    ],
  };
}

/** Bundler installs into `folder` what the machine's own gems lack, and nothing into the checkout. */
const gemVariables = (env: Env, folder: string): Record<string, string> => ({
  GEM_HOME: folder,
  // The empty entry at the end stands for Ruby's own folders.
  GEM_PATH: [...[folder, env.GEM_HOME, env.GEM_PATH].filter(Boolean), ''].join(delimiter),
  // Only setup can read the user's configuration, so a path in it must not count.
  BUNDLE_PATH__SYSTEM: 'true',
});

export const setupCaches = (profile: Profile): string => join(repoDir(profile), 'caches', 'setup');

/** Go builds, and Maven and Gradle download, while the checks run. Only a baseline's commands write to this folder. */
export const baseBuildCaches = (profile: Profile): string => join(repoDir(profile), 'caches', 'builds');

export const agentCaches = (profile: Profile): string => join(repoDir(profile), 'caches', 'agent');

/** Exists once the agents' copy is ready for this night. */
export const agentCachesMark = (profile: Profile): string => join(nightDir(profile), 'agent-caches.json');

export const cargoHome = (env: Env): string => env.CARGO_HOME || join(userHome(env), '.cargo');

const isFilled = (folder: string): boolean =>
  entriesOf(folder).some((path) => !CARGO_SETTINGS.includes(basename(path)));

// Unknown keys, tokens among them, are dropped.
const place = z.object({ index: z.string(), registry: z.string(), 'replace-with': z.string() }).partial();
const cargoSources = z
  .object({ source: z.record(z.string(), place), registries: z.record(z.string(), place) })
  .partial();

/** Every job must agree on the registries' names. The link to their tokens leads nowhere except in a setup. */
async function configureCargo(env: Env, folder: string): Promise<void> {
  const sources = readCargoSources(join(cargoHome(env), 'config.toml'));
  await writeFile(join(folder, 'config.toml'), stringify(sources).replace(/\/\/[^/@\s"]*@/g, '//'));
  await symlink(join(cargoHome(env), 'credentials.toml'), join(folder, 'credentials.toml')).catch((error) => {
    if (error.code !== 'EEXIST') throw error;
  });
}

function readCargoSources(file: string): z.infer<typeof cargoSources> {
  const text = readText(file);
  try {
    return cargoSources.parse(parse(text));
  } catch {
    // The parser's own message would quote the file, which may hold a token.
    throw new Refusal(
      `${file} is not valid Cargo configuration.`,
      'Run `cargo metadata` to see where, and correct it.',
    );
  }
}
