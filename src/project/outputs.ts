import { lstat, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';

/** Untracked paths of a checkout, sorted by whose they are. */
export interface Sorted {
  /** What the project's own commands built. */
  outputs: string[];
  /** Folders that a package manager keeps. */
  dependencies: string[];
}

const DEPENDENCY_PATH = /(^|\/)(node_modules|\.yarn|\.pnpm-store|\.pnp\.[^/]+|vendor\/bundle)(\/|$)/;
/** Files at the top of a virtualenv and a conda environment. */
const DEPENDENCY_MARKS = ['pyvenv.cfg', 'conda-meta'];
/** Beside `.fingerprint`. Cargo checks these against their sources itself. */
const CARGO_CACHES = ['.fingerprint', 'deps', 'build', 'incremental'];
const CARGO_CACHE_PATH = /(^|\/)(\.rustc_info\.json|examples\/[^/]*-[\da-f]{16}(\.\w+)?)$/;

/** Splits untracked files and folders into as few paths as keep the kinds apart. Compilers' caches are in neither. */
export async function sortUntracked(dir: string, roots: string[]): Promise<Sorted> {
  const sorted: Sorted = { outputs: [], dependencies: [] };
  /** Whether all of `path` is output. If it is not, its parts have been added. */
  const isOutput = async (path: string, isFolder: boolean): Promise<boolean> => {
    if (CARGO_CACHE_PATH.test(path)) return false;
    const entries =
      isFolder && !DEPENDENCY_PATH.test(path) ? await readdir(join(dir, path), { withFileTypes: true }) : [];
    const names = entries.map(({ name }) => name);
    const isComposers = basename(path) === 'vendor' && names.includes('composer');
    if (DEPENDENCY_PATH.test(path) || isComposers || DEPENDENCY_MARKS.some((mark) => names.includes(mark))) {
      sorted.dependencies.push(path);
      return false;
    }
    const caches = names.includes('.fingerprint') ? CARGO_CACHES : [];
    const parts: string[] = [];
    for (const entry of entries) {
      const part = `${path}/${entry.name}`;
      if (!caches.includes(entry.name) && (await isOutput(part, entry.isDirectory()))) parts.push(part);
    }
    if (parts.length === entries.length) return true;
    for (const part of parts) sorted.outputs.push(part);
    return false;
  };
  for (const root of roots)
    if (await isOutput(root, (await lstat(join(dir, root))).isDirectory())) sorted.outputs.push(root);
  return sorted;
}

/** Every file and folder at or below `path`, with when its inode last changed. No link is followed. */
export async function* walk(path: string): AsyncGenerator<{ name: string; changedAt: number }> {
  const found = await lstat(path);
  yield { name: basename(path), changedAt: found.ctimeMs };
  if (found.isDirectory()) for (const name of await readdir(path)) yield* walk(join(path, name));
}
