import type { Project } from '../domain/evidence.js';
import { isTestFile } from '../gate/test-files.js';
import { type Change, filesAt } from '../git/diff.js';
import { digest } from '../home/digest.js';
import type { Profile } from '../home/profile.js';
import type { ShellJob } from './shell.js';

const MANIFEST =
  /(^|\/)(package\.json|(package-lock|npm-shrinkwrap)\.json|pnpm-(lock|workspace)\.yaml|[^/]*\.lockb?|\.(npmrc|yarnrc(\.yml)?|nvmrc|node-version|python-version|tool-versions|pre-commit-config\.yaml|gitmodules)|pyproject\.toml|setup\.(py|cfg)|Pipfile|[^/]*requirements[^/]*\.txt|requirements\/[^/]*\.txt|Cargo\.toml|go\.(mod|sum|work)|Gemfile|composer\.json|mix\.exs|pom\.xml|build\.gradle(\.kts)?)$|^patches\/.*\.patch$/;

const isManifest = (path: string): boolean => MANIFEST.test(path) && !isTestFile(path);

export const changesDependencies = (changes: Change[]): boolean =>
  changes.some(({ before, after }) => [before, after].some((entry) => entry && isManifest(entry.path)));

/** The same for two commits whose setup would install the same. */
export async function installKey(profile: Profile, { setup }: Project, commit: string): Promise<string> {
  const words = new Set(
    setup.flatMap((command) => command.split(/[\s'";&|]+/)).map((word) => word.replace(/^\.\//, '')),
  );
  if (words.has('make')) words.add('Makefile');
  const inputs = [...(await filesAt(profile, commit)).values()].filter(
    ({ path }) => isManifest(path) || words.has(path),
  );
  // Native modules are built for one version of Node.
  return digest(setup, inputs, profile.settings.env, profile.settings.copy, process.versions.modules);
}

export const setupTimeout = ({ settings }: Profile): number => Math.max(settings.limits.check, 30 * 60_000);

/** A setup command as it runs on a task's own manifests, whose packages nobody has vetted. */
export const withoutScripts = (command: string): Pick<ShellJob, 'command' | 'env'> => ({
  command: command.replace(/\b(bun|pnpm) (install|i)\b/g, '$& --ignore-scripts'),
  env: {
    npm_config_ignore_scripts: 'true',
    YARN_ENABLE_SCRIPTS: 'false',
    ...(/--immutable/.test(command) ? {} : { YARN_IGNORE_SCRIPTS: 'true' }),
    PIP_ONLY_BINARY: ':all:',
    POETRY_INSTALLER_ONLY_BINARY: ':all:',
    UV_NO_BUILD: '1',
  },
});
