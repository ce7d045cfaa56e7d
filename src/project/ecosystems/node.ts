import { z } from 'zod';
import { attempt, type Base, checksOf, commands, type Ecosystem } from './ecosystem.js';

const table = z.record(z.string(), z.string().catch('')).catch({});
const manifestSchema = z.object({
  packageManager: z.string().catch(''),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  workspaces: z.unknown().optional(),
  prettier: z.unknown().optional(),
});
type Manifest = z.infer<typeof manifestSchema>;

const MANAGERS = {
  pnpm: { locks: ['pnpm-lock.yaml'], locked: 'install --frozen-lockfile', loose: 'install --no-lockfile' },
  yarn: { locks: ['yarn.lock'], locked: 'install --frozen-lockfile', loose: 'install --no-lockfile' },
  bun: { locks: ['bun.lock', 'bun.lockb'], locked: 'install --frozen-lockfile', loose: 'install --no-save' },
  npm: { locks: ['package-lock.json', 'npm-shrinkwrap.json'], locked: 'ci', loose: 'install --no-package-lock' },
};
type Manager = keyof typeof MANAGERS;

const WATCHES =
  /--watch(All)?(?![\w-]|[= ]false)|\b(vitest (watch|dev)|nodemon)\b|\b(tsc|mocha|vitest|ava)\b[^&|;]* -w\b/;
const UNFIT = /no test specified|--(fix|write)\b/;

export const node: Ecosystem = (base) => {
  const manifest = attempt(() => manifestSchema.parse(JSON.parse(base.text('package.json'))));
  if (!manifest) return base.has('package.json') ? { unread: ['package.json'] } : {};
  const { scripts } = manifest;
  const manager = managerOf(base, manifest);
  const uses = { ...manifest.dependencies, ...manifest.devDependencies, ...manifest.optionalDependencies };
  const workspaces = Boolean(manifest.workspaces) || base.has('pnpm-workspace.yaml');
  const script = (...names: string[]) => {
    const name = names.find((each) => scripts[each] && !WATCHES.test(scripts[each]) && !UNFIT.test(scripts[each]));
    return name && (name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`);
  };
  const unwatched =
    /^(jest|react-scripts test) [^&|;]*--watch[^&|;]*$/.test(scripts.test ?? '') &&
    `${manager} run test${manager === 'npm' ? ' --' : ''} --watch=false --watchAll=false`;
  const everywhere = { npm: 'npm test --workspaces --if-present', pnpm: 'pnpm -r --no-bail --if-present run test' };
  const members = workspaces && (manager === 'npm' || manager === 'pnpm') && everywhere[manager];
  // What an install script built is the base's, so it is built again for each commit.
  const builds = workspaces || /\b(build|tsc)\b/.test(`${scripts.prepare} ${scripts.postinstall}`);
  const generates = /\b(generate|codegen)\b/.test(scripts.postinstall ?? '');
  return {
    setup: commands((workspaces || Object.keys(uses).length > 0) && install(base, manifest, manager)),
    prepare: commands(script('generate', 'codegen') || (generates && script('postinstall')), builds && script('build')),
    format: commands(formatter(base, manifest, uses)),
    checks: checksOf(
      script('lint'),
      script('typecheck', 'type-check', 'check-types', 'check:types'),
      script('test', 'test:ci', 'test:run', 'test:unit') || unwatched || members,
    ),
  };
};

function managerOf(base: Base, { packageManager }: Manifest): Manager {
  const all = Object.keys(MANAGERS) as Manager[];
  return (
    all.find((name) => packageManager.startsWith(`${name}@`)) ??
    all.find((name) => MANAGERS[name].locks.some(base.has)) ??
    (base.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm')
  );
}

function install(base: Base, { packageManager }: Manifest, manager: Manager): string {
  const { locks, locked, loose } = MANAGERS[manager];
  const berry = manager === 'yarn' && (base.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager));
  if (berry) return `yarn install ${locks.some(base.has) ? '--immutable' : '--no-immutable'}`;
  return `${manager} ${locks.some(base.has) ? locked : loose}`;
}

// Only a formatter that the project both installs and configures.
function formatter(base: Base, manifest: Manifest, uses: Record<string, string>): string | false {
  const configured = (pattern: RegExp) => base.paths.some((path) => pattern.test(path));
  if (uses.prettier && (manifest.prettier || configured(/^(\.prettierrc|prettier\.config\.)/)))
    return 'node_modules/.bin/prettier --write --ignore-unknown "$@"';
  return (
    '@biomejs/biome' in uses &&
    configured(/^biome\.jsonc?$/) &&
    'node_modules/.bin/biome format --write --no-errors-on-unmatched "$@"'
  );
}
