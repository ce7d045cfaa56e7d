import { randomBytes } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { explain, namePaths } from '../domain/left-out.js';
import { ifPresent, namesIn } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { fieldsOf } from './disk.js';
import { readFolder } from './read-folder.js';
import { gitIn } from './settings.js';
import { checkOutWorktree } from './worktree.js';

const PREFIX = '.nightshift-trial-';
const ABANDONED_MS = 3_600_000;

/**
 * Checks `commit` out as a task would and reads it back, and throws if either fails. Git's list of worktrees never has
 * this one, so it cannot disturb a running night or outlive a Ctrl-C there.
 */
export async function tryWorktree(profile: Profile, commit: string): Promise<void> {
  const name = `${PREFIX}${randomBytes(4).toString('hex')}`;
  // The worktrees' folder is not made for this: a job's sandbox fails to start if that goes away meanwhile.
  const parent = (await ifPresent(profile.worktrees)) ? profile.worktrees : dirname(profile.worktrees);
  const [dir, gitDir] = [join(parent, name), join(profile.gitDir, name)];
  await Promise.all([parent, profile.gitDir].map(removeAbandoned));
  try {
    for (const folder of [dir, gitDir]) await mkdir(folder);
    await writeFile(join(gitDir, 'commondir'), '..\n');
    await writeFile(join(gitDir, 'HEAD'), `${commit}\n`);
    await writeFile(join(dir, '.git'), `gitdir: ${gitDir}\n`);
    const folder = { repo: profile, dir, gitDir, index: join(gitDir, 'index') };
    await checkOutWorktree(profile, folder, commit);
    // An index that knows no file's date has each one read, through its filter.
    await rm(folder.index);
    await gitIn(folder, ['read-tree', commit]);
    const { tree, leftOut } = await readFolder(folder, { roots: new Set(), copies: new Set() });
    const changed = fieldsOf(await gitIn(folder, ['diff-tree', '-r', '-z', '--name-only', commit, tree]));
    if (leftOut[0]) throw new Error(explain(leftOut[0]));
    if (changed.length > 0) throw new Error(`untouched files read as changed: ${namePaths(changed)}`);
  } finally {
    for (const folder of [dir, gitDir]) await remove(folder);
  }
}

async function removeAbandoned(parent: string): Promise<void> {
  for (const name of (await namesIn(parent)).filter((each) => each.startsWith(PREFIX))) {
    const stats = await ifPresent(join(parent, name));
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_MS) await remove(join(parent, name));
  }
}
