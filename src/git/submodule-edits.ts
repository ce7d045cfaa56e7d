import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../home/digest.js';
import { ifPresent, namesIn } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { fieldsOf, toBytes, toText, withPaths } from './disk.js';
import { fileKinds } from './file-kinds.js';
import { readFolder } from './read-folder.js';
import { type Folder, gitIn } from './settings.js';
import { fillSubmodule, type Parent, type Submodule, submodulesOf } from './submodules.js';
import { folderOf } from './worktree-folder.js';

/** Fills a worktree's submodules, apart from those that someone has edited. */
export async function fillWorktreeSubmodules(profile: Profile, dir: string, commit: string): Promise<void> {
  if (!(await ifPresent(join(dir, '.gitmodules')))) return;
  const parent = parentOf(profile, await folderOf({ repo: profile, dir }), commit, []);
  for (const submodule of await submodulesOf(profile, parent))
    if ((await editsIn(profile, submodule)).length === 0) await fillSubmodule(profile, submodule);
}

/** The files that differ in each of a worktree's submodules from what was put there, by the submodule's path. */
export async function submoduleEdits(profile: Profile, folder: Folder, paths: string[], foreign: string[]) {
  if (paths.length === 0) return new Map<string, string[]>();
  const commit = await gitIn(folder, ['rev-parse', '--verify', 'HEAD']);
  return editsBelow(profile, parentOf(profile, folder, commit, foreign), paths);
}

const parentOf = ({ gitDir }: Profile, folder: Folder, commit: string, keep: string[]): Parent => ({
  gitDir,
  dir: folder.dir,
  commit,
  keep,
  indexes: join(folder.gitDir, 'nightshift-submodules'),
});

async function editsBelow(profile: Profile, parent: Parent, paths: string[]): Promise<Map<string, string[]>> {
  const edits = new Map<string, string[]>();
  const filled: string[] = [];
  for (const path of paths) {
    const found = await ifPresent(join(parent.dir, path));
    if (found ? !found.isDirectory() : await ifPresent(join(parent.indexes, digest(path)))) edits.set(path, [path]);
    else if ((await namesIn(join(parent.dir, path))).length > 0) filled.push(path);
  }
  const declared = filled.length > 0 ? await submodulesOf(profile, parent, filled) : [];
  for (const path of filled) {
    const submodule = declared.find((each) => each.path === path);
    const files = submodule ? await editsIn(profile, submodule) : await namesIn(join(parent.dir, path));
    const inParent = files.map((file) => `${path}/${file}`);
    if (files.length > 0) edits.set(path, inParent);
  }
  return edits;
}

async function editsIn(profile: Profile, submodule: Submodule): Promise<string[]> {
  const { dir, gitDir, indexes } = submodule;
  if ((await namesIn(dir)).length === 0) return [];
  await mkdir(indexes, { recursive: true });
  const scratch = await mkdtemp(join(indexes, 'edits-'));
  // The objects are the user's, so ours go elsewhere.
  const env = {
    GIT_OBJECT_DIRECTORY: scratch,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, 'objects')),
  };
  const recorded = { repo: profile, dir, gitDir, env, index: join(indexes, 'index') };
  try {
    if ((await ifPresent(recorded.index)) && (await changesIn(profile, recorded, submodule)).length === 0) return [];
    // Someone may have filled or updated it with git.
    const pinned = { ...recorded, index: join(scratch, 'index') };
    await gitIn(pinned, ['read-tree', submodule.commit]);
    return await changesIn(profile, pinned, submodule);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function changesIn(profile: Profile, folder: Folder, submodule: Submodule): Promise<string[]> {
  const roots = new Set(submodule.keep.map(toBytes));
  const { tree, leftOut, submodules } = await readFolder(folder, { roots, copies: new Set() });
  const differing = async (filter: string): Promise<string[]> =>
    fieldsOf(await gitIn(folder, ['diff-index', '--cached', '-z', '--name-only', filter, tree], withPaths()));
  const [edited, added] = await Promise.all([differing('--diff-filter=d'), differing('--diff-filter=D')]);
  const kinds = fileKinds(
    added.map((path) => ({ path, rule: '*' })),
    [],
  );
  return [
    ...[...edited, ...added.filter((path) => kinds.get(path) !== 'output')].map(toText),
    ...leftOut.map(({ path }) => path),
    ...[...(await editsBelow(profile, submodule, submodules)).values()].flat(),
  ];
}
