import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { git, type Repo } from './run.js';

export interface TreeTarget {
  /** Where the objects, and the filters such as LFS, come from. Nothing in it changes but LFS's own store. */
  gitDir: string;
  index: string;
  dir: string;
  commit: string;
  /** Untracked paths to leave alone. */
  keep: string[];
}

// The user's own checkout may be sparse, or tuned to overlook changes.
const WHOLE_TREE = [
  'core.bare=false',
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'submodule.recurse=false',
].flatMap((entry) => ['-c', entry]);

/** Writes a commit's files into a folder and removes all else, touching only what differs. */
export async function writeTree(repo: Repo, { gitDir, index, dir, commit, keep }: TreeTarget): Promise<void> {
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: dir, GIT_INDEX_FILE: index, GIT_LFS_SKIP_SMUDGE: undefined };
  const run = (...args: string[]) => git(repo, [...WHOLE_TREE, ...args], { cwd: dir, env });
  await Promise.all([dir, dirname(index)].map((folder) => mkdir(folder, { recursive: true })));
  await rm(`${index}.lock`, { force: true });
  await run('read-tree', '--reset', '-u', commit).catch(async () => {
    // A kill or a full disk can leave an index that git cannot read.
    await rm(index, { force: true });
    await run('read-tree', '--reset', '-u', commit);
  });
  await run('clean', '-qffdx', ...keep.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`));
}
