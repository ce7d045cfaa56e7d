import { chmodSync, lstatSync, mkdtempSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../home/paths.js';
import { type GitOptions, type GitResult, git, type Repo, tryGit } from './run.js';

/** A folder of files that we write from commits or read into them, and the index that describes it. */
export interface Folder {
  repo: Repo;
  dir: string;
  /** Where the objects, and the filters such as LFS, come from. */
  gitDir: string;
  index: string;
  env?: Env;
}

// The user's own checkout may be sparse, tuned to overlook changes, or set to convert line endings.
const FIXED = [
  'core.bare=false',
  'core.sparseCheckout=false',
  'index.sparse=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.autocrlf=false',
  'core.eol=lf',
  'core.safecrlf=false',
  'core.attributesFile=/dev/null',
  'submodule.recurse=false',
];

/** Runs git on a folder's files. What it does to them depends on the repository and the file system alone. */
export const gitIn = (folder: Folder, args: string[], options?: GitOptions): Promise<string> =>
  git(folder.repo, args, optionsFor(folder, options));

export const tryGitIn = (folder: Folder, args: string[], options?: GitOptions): Promise<GitResult> =>
  tryGit(folder.repo, args, optionsFor(folder, options));

function optionsFor({ dir, gitDir, index, env: own }: Folder, options: GitOptions = {}): GitOptions {
  const { modes, links, foldsCase } = fileSystemOf(dir);
  // Where two spellings are one file, git must know it, or it would delete the file after writing it.
  const config = [...FIXED, `core.fileMode=${modes}`, `core.symlinks=${links}`, `core.ignoreCase=${foldsCase}`];
  const env = {
    GIT_DIR: gitDir,
    GIT_WORK_TREE: dir,
    GIT_INDEX_FILE: index,
    GIT_ATTR_NOSYSTEM: '1',
    ...own,
    ...options.env,
  };
  return { ...options, cwd: dir, env, config: [...config, ...(options.config ?? [])] };
}

interface FileSystem {
  modes: boolean;
  links: boolean;
  foldsCase: boolean;
}

const fileSystems = new Map<number, FileSystem>();

/** What a folder's file system can hold. The repository's settings say so only for the place where it was cloned. */
export function fileSystemOf(dir: string): FileSystem {
  const { dev } = statSync(dir);
  const known = fileSystems.get(dev) ?? probe(dirname(dir));
  fileSystems.set(dev, known);
  return known;
}

function probe(parent: string): FileSystem {
  const folder = mkdtempSync(join(parent, '.probe-'));
  const file = join(folder, 'file');
  const isExecutable = (): boolean => (lstatSync(file).mode & 0o100) !== 0;
  try {
    writeFileSync(file, '');
    return {
      modes: !isExecutable() && isSupported(() => chmodSync(file, 0o755)) && isExecutable(),
      links: isSupported(() => symlinkSync('file', join(folder, 'link'))),
      foldsCase: lstatSync(join(folder, 'FILE'), { throwIfNoEntry: false }) !== undefined,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function isSupported(action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (['EPERM', 'ENOTSUP', 'ENOSYS'].includes((error as NodeJS.ErrnoException).code ?? '')) return false;
    throw error;
  }
}
