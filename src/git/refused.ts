import { appendFile, mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { execa } from 'execa';
import { ifExists, ifPresent, namesIn } from '../home/files.js';
import { storeDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { git, gitArgs, gitEnv } from './run.js';

// `git prune` would take the user's own unreachable objects too, such as a dropped stash. So we list what is ours.

/** An index of this size lists a few hundred objects. Git gives each very large file a pack of its own. */
const SMALL_INDEX_BYTES = 16_000;

const listFile = (profile: Profile): string => join(storeDir(profile), 'refused-candidates');

/** Lists a candidate that the boundary refused, for `freeRefused`. */
export async function noteRefused(profile: Profile, commit: string): Promise<void> {
  await mkdir(storeDir(profile), { recursive: true });
  await appendFile(listFile(profile), `${commit}\n`);
}

/**
 * Deletes the objects that only refused candidates hold, and gives their size. No night may be running. Each look at a
 * worktree stores its files again, so while one is kept, the objects stay on the list.
 */
export async function freeRefused(profile: Profile, { keepListed }: { keepListed: boolean }): Promise<number> {
  const began = Date.now();
  const listed = new Set(linesIn((await ifExists(readFile(listFile(profile), 'utf8'))) ?? ''));
  if (listed.size === 0 || (await isStaging(profile))) return 0;
  const unused = new Set<string>();
  for await (const id of reachable(profile, ['--not', '--branches'], [...listed])) unused.add(id);
  const objects = join(profile.gitDir, 'objects');
  const loose = await looseObjects(objects);
  const others = (await commitsAndTags(profile, loose)).filter((id) => !listed.has(id));
  // The whole history is walked: `--not` overlooks a file that only an old commit has.
  const held = new Set<string>();
  for await (const id of reachable(profile, ['--all', '--reflog', '--indexed-objects'], others))
    if (unused.delete(id)) held.add(id);

  const files = loose.filter((id) => unused.has(id)).map((id) => [join(objects, id.slice(0, 2), id.slice(2))]);
  let freed = 0;
  for (const group of [...files, ...(await packsOf(profile, join(objects, 'pack'), unused))]) {
    const stats = (await Promise.all(group.map(ifPresent))).filter((each) => each !== undefined);
    // Git touches an object that it is about to use again.
    if (stats.some(({ mtimeMs }) => mtimeMs >= began)) continue;
    for (const file of group) await rm(file, { force: true });
    for (const { size } of stats) freed += size;
  }
  const left = keepListed ? new Set([...listed, ...unused]) : [...listed].filter((id) => held.has(id));
  await writeFile(listFile(profile), asLines([...left]));
  return freed;
}

/** Whether a git command may have chosen an object, and not yet written the index that names it. */
async function isStaging({ gitDir }: Profile): Promise<boolean> {
  const linked = (await namesIn(join(gitDir, 'worktrees'))).map((name) => join(gitDir, 'worktrees', name));
  const locks = await Promise.all([gitDir, ...linked].map((folder) => ifPresent(join(folder, 'index.lock'))));
  return locks.some(Boolean);
}

async function looseObjects(objects: string): Promise<string[]> {
  const folders = (await namesIn(objects)).filter((name) => /^[0-9a-f]{2}$/.test(name));
  const ids = await Promise.all(
    folders.map(async (folder) => (await namesIn(join(objects, folder))).map((name) => folder + name)),
  );
  return ids.flat().filter((id) => /^[0-9a-f]+$/.test(id));
}

async function commitsAndTags(profile: Profile, ids: string[]): Promise<string[]> {
  const input = asLines(ids);
  const listing = await git(profile, ['cat-file', '--batch-check=%(objecttype) %(objectname)'], { input });
  return linesIn(listing).flatMap((line) => /^(?:commit|tag) (\w+)$/.exec(line)?.[1] ?? []);
}

/** As a stream, since a repository may hold millions. A partial clone fetches nothing for it. */
function reachable(profile: Profile, args: string[], roots: string[]): AsyncIterable<string> {
  const list = [
    'rev-list',
    '--objects',
    '--no-object-names',
    '--missing=allow-any',
    '--ignore-missing',
    '--stdin',
    ...args,
  ];
  return execa('git', gitArgs(list), {
    cwd: profile.repo,
    env: gitEnv(profile, { GIT_NO_REPLACE_OBJECTS: '1' }),
    extendEnv: false,
    input: asLines(roots),
    buffer: { stdout: false },
  });
}

/** The files of each pack that holds nothing but these objects, its index first. */
async function packsOf(profile: Profile, folder: string, ids: Set<string>): Promise<string[][]> {
  const names = await namesIn(folder);
  // It names the packs, which must then stay until git repacks.
  if (names.some((name) => name.startsWith('multi-pack-index'))) return [];
  const packs: string[][] = [];
  for (const index of names.filter((name) => name.endsWith('.idx'))) {
    const own = names.filter((name) => name.startsWith(index.slice(0, -'idx'.length)) && name !== index);
    const size = (await ifPresent(join(folder, index)))?.size ?? Number.POSITIVE_INFINITY;
    if (size > SMALL_INDEX_BYTES || own.some((name) => /\.(keep|promisor)$/.test(name))) continue;
    const held = linesIn(await git(profile, ['show-index'], { input: await readFile(join(folder, index)) }));
    if (held.every((line) => ids.has(line.split(' ')[1] ?? '')))
      packs.push([index, ...own].map((name) => join(folder, name)));
  }
  return packs;
}

const linesIn = (text: string): string[] => text.split('\n').filter(Boolean);

const asLines = (ids: string[]): string => ids.map((id) => `${id}\n`).join('');
