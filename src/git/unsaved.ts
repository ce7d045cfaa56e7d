import { lstat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifExists, ifPresent, namesIn } from '../home/files.js';
import { fieldsOf, onDisk, toText } from './disk.js';
import { editedCopies } from './prepared.js';
import { gitIn } from './settings.js';
import { snapshotWorktree } from './snapshot.js';
import { entryOf, folderOf, type Worktree } from './worktree-folder.js';

export { namePaths } from '../domain/left-out.js';

/** The paths at which a worktree holds something that `commit` does not. With none, it is safe to remove. */
export async function unsavedWork(worktree: Worktree, commit = 'HEAD'): Promise<string[]> {
  return (await takeStock(worktree, commit)).unsaved;
}

export interface Stock {
  unsaved: string[];
  /** Files that git ignores and no tool made, such as `.env`. Those that changed after the agent's last run are a person's. */
  ignored: { path: string; byAgent: boolean }[];
}

const AGENT_MARK = 'nightshift-agent-ended';

export async function markAgentEnded(worktree: Worktree): Promise<void> {
  await writeFile(join((await folderOf(worktree)).gitDir, AGENT_MARK), new Date().toISOString());
}

export async function takeStock(worktree: Worktree, commit: string): Promise<Stock> {
  const { dir } = worktree;
  const entry = await entryOf(worktree);
  // Of a folder that git does not know, nothing is saved. One with no index is half made or half removed.
  if (!entry) return { unsaved: (await namesIn(dir)).filter((name) => name !== '.git'), ignored: [] };
  if (!(await ifPresent(join(entry, 'index')))) return { unsaved: [], ignored: [] };

  const folder = await folderOf(worktree);
  const { tree, leftOut, ignored } = await snapshotWorktree(worktree);
  const names = ['-z', '--name-only', '--ignore-submodules=none'];
  const [edited, staged, copies] = await Promise.all([
    gitIn(folder, ['diff-tree', '-r', ...names, commit, tree, '--']),
    gitIn(folder, ['diff-index', '--cached', ...names, commit, '--']),
    editedCopies(folder),
  ]);
  const stock: Stock = {
    unsaved: [...new Set([...fieldsOf(edited + staged), ...leftOut.map(({ path }) => path), ...copies])].sort(),
    ignored: [],
  };
  const agentEnded = (await ifPresent(join(folder.gitDir, AGENT_MARK)))?.mtimeMs ?? 0;
  for (const path of ignored) {
    const stats = await ifExists(lstat(onDisk(dir, path)));
    if (stats) stock.ignored.push({ path: toText(path), byAgent: stats.isDirectory() || stats.ctimeMs <= agentEnded });
  }
  return stock;
}
