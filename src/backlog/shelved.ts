import { dirname, join } from 'node:path';
import type { LeftOut } from '../domain/item.js';
import type { Verdict } from '../domain/verdict.js';
import type { Profile } from '../home/profile.js';
import { readFiles } from './found.js';
import type { Found } from './keys.js';
import { isShelf, list, type Search, type Shelved, TASK_FILE, walk } from './sources.js';

// As in `completed/a.md` or `done/2026/a.md`.
const isFiledAsDone = (path: string): boolean =>
  /(?:^|\/)_?(?:completed?|done|finished)\/(?:[^/]+\/)?[^/]+$/i.test(path);

/** What the skipped files hold: the marked tasks that are open there, by name, and all that an `After:` may mean. */
export async function readShelved(
  profile: Profile,
  shelved: Shelved[],
  taken: Found[],
): Promise<{ leftOut: LeftOut[]; others: Found[]; verdicts: Verdict[] }> {
  const search: Search = { repo: profile.repo, verdicts: [] };
  const read = new Set(taken.map(({ file }) => file.path));
  const reasons = new Map(shelved.filter(({ path }) => !read.has(path)).map(({ path, reason }) => [path, reason]));
  const nearby = (await neighboursOf(search, taken)).filter((path) => !read.has(path));
  const { found } = await readFiles(profile, [...reasons.keys(), ...nearby], {
    followsNotes: false,
  });
  const leftOut: LeftOut[] = [];
  const others: Found[] = [];
  for (const [name, entries] of found) {
    const reason = reasons.get(name);
    for (const entry of entries.filter(({ file }) => !read.has(file.path))) {
      const { title, source, done, explicit } = entry;
      if (reason && explicit && !done) leftOut.push({ title, source, reason });
      others.push({ ...entry, done: done || isFiledAsDone(name) });
    }
  }
  return { leftOut, others, verdicts: search.verdicts };
}

/** A task file's dependencies may lie beside it, or have moved to a folder such as `../completed/`. */
async function neighboursOf(search: Search, taken: Found[]): Promise<string[]> {
  const waiting = taken.filter(({ isFile, done, after = [] }) => isFile && !done && after.length > 0);
  const paths: string[][] = [];
  for (const folder of new Set(waiting.map(({ file }) => dirname(file.path)))) {
    for (const place of new Set([folder, folder === '.' ? folder : dirname(folder)])) {
      for (const entry of await list(search, place)) {
        const path = join(place, entry.name);
        if (entry.isDirectory() && isShelf(entry.name)) paths.push(await walk(search, path));
        else if (!entry.isDirectory() && place === folder) paths.push([path]);
      }
    }
  }
  return paths.flat().filter((path) => TASK_FILE.test(path));
}
