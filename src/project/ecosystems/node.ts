import { z } from 'zod';
import { attempt, commands, type Ecosystem, type Folder } from './ecosystem.js';
import { isUsable, isWatchingJest, runs } from './package-scripts.js';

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

export const node: Ecosystem = {
  name: 'Node',
  marks: /^package\.json$/,
  endings: ['.js', '.jsx', '.mjs', '.cjs', '.ts', '.tsx', '.mts', '.cts', '.vue', '.svelte'],
  programs: /^(node|npm|pnpm|yarn|bun|turbo|nx|tsc|eslint|prettier|biome|jest|vitest)$/,
  async read(folder) {
    const text = await folder.text('package.json');
    const manifest = attempt(() => manifestSchema.parse(JSON.parse(text)));
    if (!manifest) return { unread: ['package.json'] };
    const { scripts } = manifest;
    const manager = managerOf(folder, manifest);
    const uses = { ...manifest.dependencies, ...manifest.devDependencies, ...manifest.optionalDependencies };
    const workspaces = Boolean(manifest.workspaces) || (await hasPnpmMembers(folder));
    const runScript = (name: string): string =>
      name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
    const script = (...names: string[]): string | undefined =>
      names.filter((name) => isUsable(scripts, name)).map(runScript)[0];
    const unwatched =
      isWatchingJest(scripts.test) &&
      `${manager} run test${manager === 'npm' ? ' --' : ''} --watch=false --watchAll=false`;
    const [tests] = commands(
      script('test', 'test:ci', 'test:run', 'test:unit'),
      unwatched,
      workspaces && testMembers(folder, manifest, manager),
      manager === 'bun' && folder.paths.some((path) => /\.(test|spec)\.[jt]sx?$/.test(path)) && 'bun test',
    );
    // Turborepo and Nx build what the tests need, and leave out the sites and examples.
    const buildsItself = runs(scripts.test ?? tests, /(^|\/)(turbo|nx)$/);
    // What an install script built is the base's, so it is built again for each commit.
    const builds =
      (workspaces && !buildsItself) ||
      [scripts.prepare, scripts.postinstall].some((each) => runs(each, /\b(build|tsc)\b/));
    const generates = runs(scripts.postinstall, /\b(generate|codegen)\b/);
    const build = script('build', 'build:all');
    const setup = commands((workspaces || Object.keys(uses).length > 0) && install(folder, manifest, manager));
    const lenient = setup[0] && asLenientAsCi(folder, manager, setup[0]);
    return {
      setup,
      otherwise: lenient && lenient !== setup[0] ? { setup: [lenient] } : undefined,
      prepare: commands(script('generate', 'codegen') || (generates && script('postinstall')), builds && build),
      format: commands(formatter(folder, manifest, uses)),
      linters: commands(script('lint'), script('typecheck', 'type-check', 'check-types', 'check:types')),
      tests,
      // Tests may import what is built.
      instead: tests && build && !builds ? [[build, tests]] : [],
      coversBelow: workspaces || tests !== undefined,
      isWorkspace: workspaces,
      runScript,
    };
  },
};

/** pnpm keeps a single package's settings in the same file. */
const hasPnpmMembers = async ({ has, text, paths }: Folder): Promise<boolean> =>
  has('pnpm-workspace.yaml') &&
  ((await text('pnpm-workspace.yaml')) === '' || paths.some((path) => path.endsWith('/package.json')));

const installsOfCi = ({ ci }: Folder, manager: Manager): string[][] =>
  ci
    .flat()
    .flatMap(({ installs, words }) => (installs && words[0] === manager && !words.includes('-g') ? [words] : []));

function managerOf(folder: Folder, { packageManager }: Manifest): Manager {
  const { has } = folder;
  const all = Object.keys(MANAGERS) as Manager[];
  const locked = all.filter((name) => MANAGERS[name].locks.some(has));
  return (
    all.find((name) => packageManager.startsWith(`${name}@`)) ??
    locked.find((name) => installsOfCi(folder, name).length > 0) ??
    locked[0] ??
    (has('pnpm-workspace.yaml') ? 'pnpm' : 'npm')
  );
}

const isBerry = ({ has }: Folder, { packageManager }: Manifest): boolean =>
  has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager);

function install(folder: Folder, manifest: Manifest, manager: Manager): string {
  const { locks, locked, loose } = MANAGERS[manager];
  if (manager === 'yarn' && isBerry(folder, manifest))
    return `yarn install ${locks.some(folder.has) ? '--immutable' : '--no-immutable'}`;
  return `${manager} ${locks.some(folder.has) ? locked : loose}`;
}

const LENIENT = /^--(legacy-peer-deps|ignore-(engines|optional|scripts)|no-strict-peer-dependencies)$/;

/** Our install, less the demands that CI's does not make. */
function asLenientAsCi(folder: Folder, manager: Manager, ours: string): string {
  const installs = installsOfCi(folder, manager);
  // The other managers' `--force` would run the scripts of packages that a task has added.
  const isLenient = (word: string): boolean => LENIENT.test(word) || (word === '--force' && manager === 'npm');
  const options = new Set(installs.flat().filter(isLenient));
  const isBare = ([, command = '', ...args]: string[]): boolean =>
    /^i(nstall)?$/.test(command) && args.every((arg) => arg.startsWith('-'));
  const unlocked = {
    npm: ours === 'npm ci' && installs.some(isBare) && 'npm install --no-save',
    pnpm: installs.flat().includes('--no-frozen-lockfile') && 'pnpm install --no-frozen-lockfile',
    yarn: false,
    bun: false,
  }[manager];
  return [unlocked || ours, ...options].join(' ');
}

/** For a workspace whose root has no script for the tests. */
function testMembers(folder: Folder, manifest: Manifest, manager: Manager): string {
  const exec = manager === 'yarn' ? 'yarn ' : 'node_modules/.bin/';
  if (folder.has('turbo.json') && manifest.devDependencies.turbo) return `${exec}turbo run test --continue`;
  if (folder.has('nx.json') && manifest.devDependencies.nx) return `${exec}nx run-many -t test`;
  return {
    npm: 'npm test --workspaces --if-present',
    pnpm: 'pnpm -r --no-bail --if-present run test',
    // Yarn 1 fails at a member without the script, and npm runs the same ones.
    yarn: isBerry(folder, manifest) ? 'yarn workspaces foreach --all run test' : 'npm test --workspaces --if-present',
    bun: "bun run --filter '*' test",
  }[manager];
}

// Only a formatter that the project both installs and configures.
function formatter({ paths }: Folder, manifest: Manifest, uses: Record<string, string>): string | false {
  const configured = (pattern: RegExp) => paths.some((path) => pattern.test(path));
  if (uses.prettier && (manifest.prettier || configured(/^(\.prettierrc|prettier\.config\.)/)))
    return 'node_modules/.bin/prettier --write --ignore-unknown "$@"';
  return (
    '@biomejs/biome' in uses &&
    configured(/^biome\.jsonc?$/) &&
    'node_modules/.bin/biome format --write --no-errors-on-unmatched "$@"'
  );
}
