import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { namesIn } from '../home/files.js';
import type { Repo } from './run.js';
import { gitIn } from './settings.js';

export interface TreeTarget {
  /** Where the objects, and the filters such as LFS, come from. Nothing in it changes but LFS's own store. */
  gitDir: string;
  index: string;
  dir: string;
  commit: string;
  /** Untracked paths to leave alone. */
  keep: string[];
}

/** Writes a commit's files into a folder and removes all else, touching only what differs. */
export async function writeTree(repo: Repo, { gitDir, index, dir, commit, keep }: TreeTarget): Promise<void> {
  const folder = { repo, dir, gitDir, index, env: { GIT_LFS_SKIP_SMUDGE: undefined } };
  const run = (...args: string[]) => gitIn(folder, args);
  const isNew = (await namesIn(dir)).every((name) => name === '.git');
  await Promise.all([dir, dirname(index)].map((each) => mkdir(each, { recursive: true })));
  await rm(`${index}.lock`, { force: true });
  await run('read-tree', '--reset', '-u', commit).catch(async () => {
    // A kill or a full disk can leave an index that git cannot read.
    await rm(index, { force: true });
    await run('read-tree', '--reset', '-u', commit);
  });
  if (!isNew) await run('clean', '-qffdx', ...keep.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`));
}
