import { existsSync } from 'node:fs';
import { cp, link, lstat, mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { digest } from '../home/digest.js';
import { namesIn } from '../home/files.js';
import { type Env, homeDir } from '../home/paths.js';
import { toolsDir } from '../home/tools.js';
import type { Launch } from './files.js';
import { editionOf } from './launch.js';
import { placeInNode } from './start-script.js';

// Not in the state folder, which the sandbox hides: it runs programs of the package.
const sparesDir = (env: Env): string => join(dirname(toolsDir(env)), 'spare', digest(homeDir(env)).slice(0, 8));

/** Keeps a copy of a Nightshift that an upgrade of Node would remove, and of no other. Gives the copy's supervisor. */
export async function keepSpare(launch: Launch, wanted: boolean): Promise<string | undefined> {
  const folder = sparesDir(launch.env);
  if (launch.supervisor.startsWith(`${folder}/`)) return undefined;
  const edition = wanted && placeInNode(launch) ? await editionOf(launch) : undefined;
  for (const name of await namesIn(folder)) if (name !== edition) await rm(join(folder, name), { recursive: true });
  if (!edition) return undefined;
  const [source, copy] = [dirname(dirname(launch.supervisor)), join(folder, edition)];
  if (!existsSync(copy)) {
    await mkdir(folder, { recursive: true });
    await cp(source, `${copy}.new`, { recursive: true, verbatimSymlinks: true, filter: copyUnlessLinked });
    await rename(`${copy}.new`, copy);
  }
  return join(copy, relative(source, launch.supervisor));
}

// A hard link takes no space. Across disks, or for another user's file, there is none to be had.
async function copyUnlessLinked(from: string, to: string): Promise<boolean> {
  if (!(await lstat(from)).isFile()) return true;
  return link(from, to).then(
    () => false,
    () => true,
  );
}
