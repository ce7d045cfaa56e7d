import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWithin, type Rule } from '../launch.js';
import { dataHome, PATH_VARIABLES } from './environment.js';
import { all, entriesOf, linksIn, lookAt, realPath } from './resolve.js';
import { words } from './text.js';

/** Version managers and their settings, which shims and launchers find without PATH. */
const IN_HOME = words(`
  .nvm .fnm .volta .nodenv .n .bun .deno/bin .yarn/bin .yarn/releases .asdf .asdfrc .tool-versions .pyenv
  .python-version .rbenv .ruby-version .node-version .rvm .rustup .cargo/bin .sdkman .jenv .goenv .ghcup .opam .dotnet
  .nix-profile .local/bin .local/lib .local/pipx .cache/ms-playwright Library/pnpm Library/Python Library/Java
  Library/Developer/Toolchains Library/Caches/ms-playwright`);

const IN_DATA_HOME = words('pipx mise fnm pnpm uv/python uv/tools');

const PROGRAM_FOLDERS = words('bin sbin shims condabin');

// Not a program's whole parent folder: ~/.docker/bin lies beside a login.
const BESIDE_PROGRAMS = words('bin lib lib64 libexec include share versions version installs plugins pyvenv.cfg');

/** Each marks a folder that is one toolchain and nothing else: conda, Homebrew, Go, a JDK, Maven, Flutter. */
const TOOLCHAIN_MARKS = words('conda-meta Cellar pkg/tool lib/jrt-fs.jar bin/m2.conf bin/cache/dart-sdk');

/** conda's channel tokens, and the databases that Homebrew's and conda's servers keep. */
const PRIVATE_IN_TOOLCHAIN = words('.condarc var');

const ANY_HOME = /^(\/var)?\/(home|Users)(\/[^/]+)?$/;

/** WSL appends Windows's PATH. No job can run those programs, and every file there passes for one. */
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//;

export interface Surroundings {
  /** All paths here are real. */
  homes: string[];
  /** The checkout and the state folder. */
  guarded: string[];
  /** Open already. */
  system: string[];
  /** A link in one of these may be an earlier job's work. */
  writable: string[];
}

/** Finds what programs need, wherever they are installed, and leaves the folders around them closed. */
export class Toolchains {
  private readonly found: Rule[] = [];
  private readonly visited = new Set<string>();

  constructor(private readonly around: Surroundings) {}

  /** The rules for the programs on PATH, and for the toolchains that variables name. */
  static onPath(around: Surroundings, env: Record<string, string | undefined>): Rule[] {
    const toolchains = new Toolchains(around);
    toolchains.open(around.homes.flatMap((home) => inside(home, IN_HOME)));
    toolchains.open(inside(dataHome(env), IN_DATA_HOME));
    toolchains.open(PATH_VARIABLES.flatMap((name) => foldersIn(env[name])));
    for (const folder of foldersIn(env.PATH)) if (!WINDOWS_DRIVE.test(folder)) toolchains.addFolder(folder);
    // Jest uses watchman wherever it finds it, and no job can reach its server.
    return [
      ...toolchains.found,
      ...all(
        'hide',
        foldersIn(env.PATH)
          .map((folder) => join(folder, 'watchman'))
          .filter(existsSync),
      ),
    ];
  }

  /** The rules for these programs and scripts, each given by its path or by its name on PATH. */
  static ofFiles(around: Surroundings, names: string[], PATH: string | undefined): Rule[] {
    const toolchains = new Toolchains(around);
    for (const name of names) {
      const candidates = name.includes('/') ? [name] : foldersIn(PATH).map((folder) => join(folder, name));
      const file = candidates.filter(isAbsolute).find((path) => statusOf(path)?.isFile());
      if (file) toolchains.addFile(file);
    }
    return toolchains.found;
  }

  private addFolder(folder: string): void {
    const real = realPath(folder);
    if (!real || this.visited.has(folder)) return;
    this.visited.add(folder);
    const packages = packagesAround(real);
    const holdsOnlyPrograms = packages || PROGRAM_FOLDERS.includes(basename(folder));
    if (holdsOnlyPrograms && !this.isTooWide(real)) {
      this.open([folder]);
      if (packages) this.open([packages]);
      else for (const prefix of new Set([dirname(folder), dirname(real)])) this.addPrefix(prefix);
    } else {
      this.open(entriesOf(folder).filter(isProgramOrLibrary));
      this.addPrefix(folder);
    }
    // /bin and /usr/bin are often one folder, with hundreds of links.
    if (this.isWritable(real) || (this.isSystem(real) && real !== folder && this.visited.has(real))) return;
    for (const link of linksIn(folder)) {
      const target = realPath(link);
      if (target && !this.isSystem(target, link) && isProgramOrLibrary(target)) this.addFile(link);
    }
  }

  private addFile(file: string): void {
    this.open([file]);
    const real = realPath(file);
    if (!real || (real !== file && this.isWritable(realPath(dirname(file)) ?? file))) return;
    const packages = packagesAround(real);
    if (packages) this.open([packages]);
    else if (PROGRAM_FOLDERS.includes(basename(dirname(real)))) this.addFolder(dirname(real));
  }

  private addPrefix(prefix: string): void {
    const real = realPath(prefix);
    if (!real || this.isTooWide(real) || basename(real) === '.local') return;
    if (TOOLCHAIN_MARKS.some((mark) => existsSync(join(real, mark)))) {
      this.open([prefix]);
      this.found.push(...all('hide', inside(prefix, PRIVATE_IN_TOOLCHAIN)));
    } else if (!isProject(real)) {
      const parts = inside(prefix, BESIDE_PROGRAMS).filter((path) => existsSync(path) && !isProject(path));
      // On its own, a `share` beside a `bin` is more likely what a disk shares.
      if (parts.some((path) => !['bin', 'share'].includes(basename(path)))) this.open(parts);
    }
  }

  private open(paths: string[]): void {
    const narrow = paths.filter((path) => !this.isTooWide(realPath(path) ?? path));
    this.found.push(...all('read', narrow));
  }

  private isTooWide(real: string): boolean {
    const { homes, guarded } = this.around;
    return ANY_HOME.test(real) || [...homes, ...guarded].some((folder) => isWithin(folder, real));
  }

  private isWritable(real: string): boolean {
    return this.around.writable.some((folder) => isWithin(real, folder));
  }

  private isSystem(...paths: string[]): boolean {
    return paths.every((path) => this.around.system.some((folder) => isWithin(path, folder)));
  }
}

const foldersIn = (list = ''): string[] => list.split(delimiter).filter(isAbsolute);

const inside = (folder: string, names: string[]): string[] => names.map((name) => join(folder, name));

const packagesAround = (path: string): string | undefined => /^.*?\/node_modules(?=\/|$)/.exec(path)?.[0];

/** Its `lib` is the user's own code. A tool that is installed by cloning, such as tfenv, goes in a dot-folder. */
const isProject = (folder: string): boolean => !basename(folder).startsWith('.') && existsSync(join(folder, '.git'));

function statusOf(path: string): ReturnType<typeof lookAt> {
  const real = realPath(path);
  return real === undefined ? undefined : lookAt(real);
}

function isProgramOrLibrary(path: string): boolean {
  const stats = statusOf(path);
  if (!stats?.isFile()) return false;
  return (stats.mode & 0o111) !== 0 || /\.(so(\.\d+)*|dylib|jar)$/.test(path);
}
