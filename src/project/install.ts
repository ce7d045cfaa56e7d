import { basename } from 'node:path';
import { isTestFile } from '../boundary/test-files.js';
import type { Project } from '../domain/evidence.js';
import { type Change, filesAt, GITLINK, readBlobs } from '../git/diff.js';
import { digest } from '../home/digest.js';
import type { Profile } from '../home/profile.js';
import { savedPathDependencies } from '../jobs/policy/neighbours.js';
import { savedProjectView } from '../jobs/policy/project.js';
import { NODE_USES_PROXY } from '../jobs/policy/registries.js';
import { words } from '../jobs/policy/text.js';
import { pathsNamedBy } from '../shell/words.js';
import { attempt } from './ecosystems/ecosystem.js';
import type { ShellCommand } from './shell.js';

const MANIFEST =
  /(^|\/)(package\.json|(package-lock|npm-shrinkwrap)\.json|pnpm-(lock|workspace)\.yaml|[^/]*\.lockb?|\.(npmrc|yarnrc(\.yml)?|nvmrc|node-version|python-version|tool-versions|pre-commit-config\.yaml|gitmodules)|pyproject\.toml|setup\.(py|cfg)|Pipfile|[^/]*requirements[^/]*\.txt|requirements\/[^/]*\.txt|Cargo\.toml|go\.(mod|sum|work)|Gemfile|[^/]*\.gemspec|(maven|gradle)-wrapper\.properties|composer\.json|mix\.exs|pom\.xml|build\.gradle(\.kts)?)$|(^|\/)patches\/.*\.patch$/;

export const isManifest = (path: string): boolean => MANIFEST.test(path) && !isTestFile(path);

const INSTALLED_BY = words(`name bin workspaces packageManager dependencies devDependencies optionalDependencies
  peerDependencies overrides resolutions pnpm`);

/** Whether setup would install something else after these changes. Most edits of a package.json do not count. */
export async function changesDependencies(profile: Profile, changes: Change[]): Promise<boolean> {
  const manifests = changes.filter(({ before, after }) =>
    [before, after].some((each) => each && isManifest(each.path)),
  );
  if (manifests.some(({ status, path }) => status !== 'modified' || basename(path) !== 'package.json')) return true;
  const ids = manifests.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat());
  const blobs = await readBlobs(profile, ids);
  const wants = ({ id = '' } = {}) =>
    attempt(() => {
      const manifest = JSON.parse(String(blobs.get(id)).trim());
      return JSON.stringify(INSTALLED_BY.map((key) => manifest[key]));
    }) ?? id;
  return manifests.some(({ before, after }) => wants(before) !== wants(after));
}

/** The same for two commits whose setup would install the same. */
export async function installKey(profile: Profile, { setup }: Project, commit: string): Promise<string> {
  const named = new Set(setup.flatMap(pathsNamedBy));
  if (named.has('make')) named.add('Makefile');
  const inputs = [...(await filesAt(profile, commit)).values()].filter(
    ({ path, mode }) => isManifest(path) || named.has(path) || mode === GITLINK,
  );
  // No commit tells when a dependency outside the repository has changed.
  const tonight = (await savedPathDependencies(profile)).length > 0 ? [profile.nightId] : [];
  // Native modules and virtual environments are made for one version of their language.
  const { versions } = await savedProjectView(profile);
  return digest(setup, inputs, profile.settings.env, profile.settings.copy, versions, ...tonight);
}

export const setupTimeout = ({ settings }: Profile): number => Math.max(settings.limits.check, 30 * 60_000);

// `uv venv` refuses a folder that exists.
const AGAIN = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', UV_VENV_CLEAR: '1', ...NODE_USES_PROXY };

/** A setup command as it runs where its packages are installed already, to build the project's own code. */
export const overInstalled = (command: string): ShellCommand => ({ command, env: AGAIN, prelude: KEEP_PACKAGES });

/** A setup command as it runs on a task's own manifests, whose packages nobody has vetted. `own` are the project's Python packages. */
export const withoutScripts = (command: string, own: string[] = []): ShellCommand => ({
  command: command
    .replace(/\b(bun|pnpm) (install|i)\b/g, '$& --ignore-scripts')
    // `npm ci` would throw away the native modules that the base's install scripts built.
    .replace(/(?<=^|&& )npm ci((?: --[\w=-]+)*)$/, 'npm ci --dry-run$1 && npm install --no-save$1'),
  env: {
    npm_config_ignore_scripts: 'true',
    ...AGAIN,
    YARN_ENABLE_SCRIPTS: 'false',
    ...(/--immutable/.test(command) ? {} : { YARN_IGNORE_SCRIPTS: 'true' }),
    PIP_ONLY_BINARY: ':all:',
    POETRY_INSTALLER_ONLY_BINARY: ':all:',
    UV_NO_BUILD: '1',
    ...(own.length > 0 ? { UV_NO_BINARY_PACKAGE: own.join(' ') } : {}),
  },
});

const SHIMS = {
  // `npm ci` starts by deleting every package.
  npm: `command=
for word; do
  shift
  case $command:$word in
    :ci) command=ci; set -- "$@" install --no-save ;;
    :run | :run-script | :exec) command=$word; set -- "$@" "$word" ;;
    *) set -- "$@" "$word" ;;
  esac
done`,
  // Yarn 1, which alone writes this file, would not notice that a package is missing.
  yarn: `case \${1:-install} in
  install | --*-lockfile) if [ -f node_modules/.yarn-integrity ]; then set -- "$@" --check-files; fi ;;
esac`,
};

/** Lines of shell after which an install adds only what is missing, even from inside a script or a Makefile. */
const KEEP_PACKAGES = Object.entries(SHIMS)
  .map(
    ([name, script]) => `if NIGHTSHIFT_${name}=$(command -v ${name}); then
export NIGHTSHIFT_${name}
mkdir -p "$TMPDIR/${name}-shim"
cat > "$TMPDIR/${name}-shim/${name}" <<'SHIM'
#!/bin/sh
${script}
exec "$NIGHTSHIFT_${name}" "$@"
SHIM
chmod +x "$TMPDIR/${name}-shim/${name}"
PATH="$TMPDIR/${name}-shim:$PATH"
fi
`,
  )
  .join('');
