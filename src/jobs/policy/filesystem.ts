import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { basename, delimiter, dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { userHome } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';
import { tempFiles } from '../folder.js';
import type { Rule } from '../launch.js';
import type { JobSpec } from '../spec.js';
import { PATH_VARIABLES } from './environment.js';
import type { SandboxSettings } from './network.js';
import { credentialPaths, homesOf, nightPaths, socketPaths } from './private.js';
import { entriesOf, lookAt, resolveRules, trace } from './resolve.js';
import { words } from './text.js';

interface Job {
  profile: Profile;
  sandbox: SandboxSettings;
  spec: JobSpec;
  env: Record<string, string>;
  temp: string;
  /** Set on Linux, where it runs inside the sandbox. */
  socat: string | undefined;
  granted: Rule[];
  git: Rule[];
}

const SCRATCH = ['/tmp', '/var/tmp'];
const SYSTEM_IN_RUN = ['/run/current-system', '/run/opengl-driver'];

/** What a job sees and may change. The rest of the machine is read-only. */
export function rulesFor({ profile, sandbox, spec, env, temp, socat, granted, git }: Job): Rule[] {
  const { cwd, access = {} } = spec;
  const homes = homesOf(profile);
  const own = tempFiles(temp);
  const chosen = (path: string): string =>
    resolve(
      profile.repo,
      path.replace(/^~(?=\/|$)/, () => userHome(profile.env)),
    );
  const writable = sandbox.write.map(chosen);
  writable.forEach(create);
  // In order of precedence, the weakest first.
  return resolveRules(
    [
      ...(socat ? [...all('scratch', SCRATCH), ...all('hide', ['/run']), ...all('read', SYSTEM_IN_RUN)] : []),
      ...all('read', scratchInUse([profile.repo, ...spec.argv, ...Object.values(env)])),
      ...all('read', homes.filter((home) => home !== profile.repo).flatMap(ordinaryEntries)),
      ...all('read', toolchainPaths(homes, env)),
      ...all('hide', [...homes, ...credentialPaths(profile), ...nightPaths(profile), dirname(temp)]),
      ...all('read', [...programPaths(socat ?? '/bin/sh'), ...namedFiles(spec.argv, env.PATH)]),
      ...all('read', [cwd, own.files, own.bridges, ...sandbox.read.map(chosen), ...(access.read ?? [])]),
      ...granted,
      ...all('write', [own.tmp, ...(spec.readOnly ? [] : [cwd]), ...writable, ...(access.write ?? [])]),
      ...git,
      ...all('lock', [...[join(cwd, '.git'), profile.gitDir].filter(existsSync), ...(access.denyWrite ?? [])]),
      ...all('lock', spec.readOnly ? [cwd] : []),
      ...all('hide', socat ? socketPaths(profile) : []),
    ],
    temp,
  );
}

const all = (mode: 'hide' | 'scratch' | 'read' | 'write' | 'lock', paths: string[]): Rule[] =>
  paths.map((path) => ({ path, mode }));

/** Logins live in a home's dot-entries, and in the folders where applications keep their data. */
const ordinaryEntries = (home: string): string[] =>
  entriesOf(home).filter((path) => !/^(\.|Library$|snap$)/.test(basename(path)));

/** A job's /tmp is its own, but for the entries that its command or its variables mention. */
const scratchInUse = (texts: string[]): string[] => [
  ...new Set(texts.flatMap((text) => text.match(/(?<![\w.-])(\/var)?\/tmp\/\w[^\s/:;'"`<>|&)]*/g) ?? [])),
];

/** The program, and each argument that is a file. A shell's command is left out, since a model may have written it. */
const namedFiles = (argv: string[], PATH: string | undefined): string[] =>
  argv
    .filter((argument, index) => index === 0 || (isAbsolute(argument) && !/^-\w*c$/.test(argv[index - 1] ?? '')))
    .flatMap((argument) => programPaths(argument, PATH));

/** Only what exists can be mounted. A name with an extension is taken for a file. */
function create(path: string): void {
  if (existsSync(path)) return;
  mkdirSync(extname(path) ? dirname(path) : path, { recursive: true });
  if (extname(path)) appendFileSync(path, '');
}

const IN_HOME = words(`
  .nvm .fnm .volta .nodenv .n .bun .deno/bin .yarn/bin .yarn/releases .asdf .tool-versions .pyenv .python-version .rbenv
  .rvm .rustup .cargo/bin .sdkman .jenv .goenv .ghcup .opam .nix-profile .linuxbrew .local/bin .local/lib .local/pipx
  .local/share/pipx .local/share/mise .local/share/fnm .local/share/pnpm .local/share/uv/python .local/share/uv/tools
  .config/mise .cache/ms-playwright Library/pnpm Library/Python Library/Java Library/Developer`);

// Not a program's whole parent folder: ~/.docker/bin lies beside a login.
const BESIDE_PROGRAMS = ['lib', 'lib64', 'libexec', 'include', 'share', 'versions', 'pyvenv.cfg'];

/** What the programs on PATH need, wherever they are installed. */
function toolchainPaths(homes: string[], env: Record<string, string>): string[] {
  const listed = (name: string): string[] => (env[name] ?? '').split(delimiter).filter(isAbsolute);
  return [
    ...homes.flatMap((home) => IN_HOME.map((name) => join(home, name))),
    ...PATH_VARIABLES.flatMap(listed),
    ...[...new Set(listed('PATH'))].flatMap((folder) => [folder, ...installation(folder)]),
  ];
}

/** A program or script, with the installation that it belongs to. */
function programPaths(program: string, PATH = ''): string[] {
  const folders = program.includes('/') ? [] : PATH.split(delimiter).filter(isAbsolute);
  const file = [program, ...folders.map((folder) => join(folder, program))]
    .filter(isAbsolute)
    .find((path) => lookAt(trace(path).real)?.isFile());
  return file ? [file, ...installation(dirname(trace(file).real))] : [];
}

function installation(folder: string): string[] {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return [packages];
  const prefix = dirname(folder);
  if (!['bin', 'shims'].includes(basename(folder)) || basename(prefix) === '.local') return [];
  return [folder, ...BESIDE_PROGRAMS.map((name) => join(prefix, name))];
}
