import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { PATH_VARIABLES } from './environment.js';
import { lookAt, trace } from './resolve.js';
import { words } from './text.js';

const IN_HOME = words(`
  .nvm .fnm .volta .nodenv .n .bun .deno/bin .yarn/bin .yarn/releases .asdf .tool-versions .pyenv .python-version .rbenv
  .rvm .rustup .cargo/bin .sdkman .jenv .goenv .ghcup .opam .nix-profile .linuxbrew .local/bin .local/lib .local/pipx
  .local/share/pipx .local/share/mise .local/share/fnm .local/share/pnpm .local/share/uv/python .local/share/uv/tools
  .config/mise .cache/ms-playwright Library/pnpm Library/Python Library/Java Library/Developer`);

// Not a program's whole parent folder: ~/.docker/bin lies beside a login.
const BESIDE_PROGRAMS = ['lib', 'lib64', 'libexec', 'include', 'share', 'versions', 'pyvenv.cfg'];

/** What the programs on PATH need, wherever they are installed. */
export function toolchainPaths(homes: string[], env: Record<string, string>): string[] {
  const listed = (name: string): string[] => (env[name] ?? '').split(delimiter).filter(isAbsolute);
  return [
    ...homes.flatMap((home) => IN_HOME.map((name) => join(home, name))),
    ...PATH_VARIABLES.flatMap(listed),
    ...[...new Set(listed('PATH'))].flatMap((folder) => [folder, ...installation(folder)]),
  ];
}

/** A program or script, with the installation that it belongs to. */
export function programPaths(program: string, PATH = ''): string[] {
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
