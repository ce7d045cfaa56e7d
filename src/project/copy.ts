import { copyFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../domain/refusal.js';
import { untrackedFiles, untrackedPaths } from '../git/checkout.js';
import { ifExists, makeParents } from '../home/files.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { isWithin } from '../jobs/launch.js';

/** The user's untracked files that the `copy` setting names. */
export async function copiedPaths(profile: Profile): Promise<string[]> {
  const { copy } = profile.settings;
  const outside = copy.find((path) => /^[/~]|(^|\/)\.\.(\/|$)/.test(path));
  if (outside)
    throw new Refusal(
      `The copy setting names ${outside}, which is outside the repository.`,
      'In nightshift.yaml, give a path from the repository’s root, or list this one under sandbox.read.',
    );
  return copy.length === 0 ? [] : untrackedFiles(profile, profile.repo, [...copy, '!.nightshift']);
}

/** What commands have left in a checkout. The `copy` files are not among it, as they are brought afresh each time. */
export async function madePaths(profile: Profile, dir: string): Promise<string[]> {
  const [made, copied] = await Promise.all([untrackedPaths(profile, dir), copiedPaths(profile)]);
  return made.filter((root) => /node_modules$/.test(root) || !copied.some((path) => isWithin(path, root)));
}

/** Brings the `copy` files into a checkout. The user's links are followed; the checkout's never are. */
export async function copyInto(profile: Profile, dir: string): Promise<void> {
  for (const path of await copiedPaths(profile)) {
    const source = join(profile.repo, path);
    const isFile = (await ifExists(stat(source)))?.isFile();
    if (!isFile || !(await makeParents(dir, path))) continue;
    await remove(join(dir, path));
    await copyFile(source, join(dir, path));
  }
}
