import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { ifExists } from '../home/files.js';
import { digestOf, listFiles, toBytes } from './disk.js';
import { isOutputFolder } from './file-kinds.js';
import type { Foreign } from './new-files.js';
import type { Folder } from './settings.js';
import { folderOf, type Worktree } from './worktree-folder.js';

// Kept in git's own entry for the worktree, so it lasts as long as the worktree does, and no agent can write to it.
const preparedSchema = z.object({
  roots: z.array(z.string()),
  files: z.array(z.string()),
  copied: z.array(z.string()),
  /** The path and the digest of each `copy` file that a person might edit. */
  digests: z.array(z.tuple([z.string(), z.string()])),
});

const MAX_EDITABLE_BYTES = 1_000_000;

/** Records what setup `made` in a worktree and what was `copied` there, so that later work can be told from it. */
export async function markPrepared(
  worktree: Worktree,
  { made, copied }: { made: string[]; copied: string[] },
): Promise<void> {
  const folder = await folderOf(worktree);
  // An earlier night's settings may have brought files that tonight's do not name.
  const earlier = await readPrepared(folder);
  const roots = [...new Set([...(earlier?.roots ?? []), ...made, ...copied])];
  const entered = roots.map(toBytes).filter((root) => !isOutputFolder(root));
  const { files } = await listFiles(folder.dir, entered, (path, names) => !isOutputFolder(path, names));
  const digests = new Map(earlier?.digests);
  for (const path of copied) {
    const file = join(folder.dir, path);
    const stats = await ifExists(lstat(file));
    const isText = stats?.isFile() && stats.size <= MAX_EDITABLE_BYTES && !(await readFile(file)).includes(0);
    if (isText) digests.set(path, await digestOf(file));
  }
  const furnished = {
    roots,
    files,
    copied: [...new Set([...(earlier?.copied ?? []), ...copied])],
    digests: [...digests],
  };
  await writeFile(fileOf(folder), JSON.stringify(furnished), { fsync: false });
}

export async function foreignIn(folder: Folder, more: string[]): Promise<Foreign> {
  const furnished = await readPrepared(folder);
  const roots = new Set([...(furnished?.roots ?? []), ...more].map(toBytes));
  return furnished
    ? { roots, copies: new Set(furnished.copied.map(toBytes)), files: new Set(furnished.files) }
    : { roots, copies: roots };
}

export async function editedCopies(folder: Folder): Promise<string[]> {
  const edited: string[] = [];
  for (const [path, digest] of (await readPrepared(folder))?.digests ?? []) {
    const file = join(folder.dir, path);
    if ((await ifExists(lstat(file)))?.isFile() && (await digestOf(file)) !== digest) edited.push(path);
  }
  return edited;
}

async function readPrepared(folder: Folder): Promise<z.infer<typeof preparedSchema> | undefined> {
  const text = await ifExists(readFile(fileOf(folder), 'utf8'));
  return text ? preparedSchema.parse(JSON.parse(text)) : undefined;
}

const fileOf = ({ gitDir }: Folder): string => join(gitDir, 'nightshift-furnished.json');
