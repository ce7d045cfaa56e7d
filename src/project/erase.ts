import { readdir, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { trackedFiles } from '../git/checkout.js';
import { ifPresent } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { foldersOf } from './inputs.js';
import { installedFiles } from './local-packages.js';

/** Removes outputs from a checkout, but no tracked file and nothing behind a link. Gives those that were there. */
export async function eraseOutputs(profile: Profile, dir: string, outputs: string[]): Promise<string[]> {
  if (outputs.length === 0) return [];
  const files = await trackedFiles(profile, dir);
  const [tracked, folders] = [new Set(files), new Set(foldersOf(files))];
  const erase = async (path: string): Promise<void> => {
    if (tracked.has(path)) return;
    if (!folders.has(path) || !(await ifPresent(join(dir, path)))?.isDirectory()) return remove(join(dir, path));
    for (const name of await readdir(join(dir, path))) await erase(`${path}/${name}`);
  };
  const erased: string[] = [];
  for (const path of outputs) {
    if (!(await isReachable(dir, path))) continue;
    if (path.endsWith('.dist-info')) await uninstall(dir, path);
    await erase(path);
    erased.push(path);
  }
  return erased;
}

async function uninstall(dir: string, distInfo: string): Promise<void> {
  const files: string[] = [];
  for (const path of await installedFiles(dir, distInfo)) if (await isReachable(dir, path)) files.push(path);
  for (const path of files) await remove(join(dir, path));
  // Python imports an empty folder as a package.
  const folders = foldersOf(files).filter((folder) => folder.startsWith(`${dirname(distInfo)}/`));
  for (const folder of folders.sort().reverse()) {
    await remove(join(dir, folder, '__pycache__'));
    if ((await readdir(join(dir, folder))).length === 0) await rmdir(join(dir, folder));
  }
}

/** Whether it is there, and behind no link. */
export async function isReachable(dir: string, path: string): Promise<boolean> {
  for (const folder of foldersOf([path])) if (!(await ifPresent(join(dir, folder)))?.isDirectory()) return false;
  return (await ifPresent(join(dir, path))) !== undefined;
}
