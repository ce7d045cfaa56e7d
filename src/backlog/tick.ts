import { resolve } from 'node:path';
import { writeFile } from 'atomically';
import { addTo } from '../domain/lists.js';
import { Refusal } from '../domain/refusal.js';
import type { Profile } from '../home/profile.js';
import type { TextFile } from './file.js';
import { readFiles } from './found.js';
import { type Past, readHistory } from './history.js';
import type { Found } from './keys.js';
import { applyPatches, createLocator } from './patch.js';
import { findSources } from './sources.js';
import { createJudge, hasMerged, isRewritten } from './standing.js';

export interface Ticks {
  ticked: { title: string; source: string }[];
  /** `undone` work was built, and is not in the default branch after all. */
  unticked: { title: string; source: string; reason: string; undone?: true }[];
}

/** Ticks what has merged in the working copy's task files, and changes no other byte. */
export async function tickMerged(profile: Profile, past: Past): Promise<Ticks> {
  const { first, later } = await findSources(profile);
  const { found } = await readFiles(profile, [...first, ...later, ...(await earlierFiles(profile, past))]);
  const open = [...found.values()].flat().filter(({ done }) => !done);
  const judge = createJudge((await readHistory(profile, past, open)).traces, open);
  const merged = new Map<TextFile, Found[]>();
  const ticks: Ticks = { ticked: [], unticked: [] };
  for (const entry of open) {
    const standing = judge(entry);
    const undone = 'undone' in standing && standing.undone?.replace(/^./, (first) => first.toLowerCase());
    if (undone) ticks.unticked.push({ title: entry.title, source: entry.source, reason: undone, undone: true });
    if (!hasMerged(standing)) continue;
    const reason = 'its text has changed since it was built; retitle it if it is new work';
    if (isRewritten(entry, standing)) ticks.unticked.push({ title: entry.title, source: entry.source, reason });
    else addTo(merged, entry.file, entry);
  }

  for (const [file, entries] of merged) {
    const locate = createLocator(file);
    const patches = entries.flatMap(({ title, source, tick }) => {
      const own = tick.flatMap((edit) => locate(edit) ?? []);
      if (own.length > 0 && own.length === tick.length) {
        ticks.ticked.push({ title, source });
        return own;
      }
      const reason = tick.length === 0 ? 'it has no box or status to set' : 'its line is not valid text';
      ticks.unticked.push({ title, source, reason });
      return [];
    });
    if (patches.length > 0) await writeFile(resolve(profile.repo, file.path), applyPatches(file.bytes, patches));
  }
  return ticks;
}

/** Files that earlier nights were given with `--tasks`. */
async function earlierFiles(profile: Profile, { records }: Past): Promise<string[]> {
  const looked = [...new Set(records.flatMap(({ setup }) => setup.looked))];
  const found = await Promise.allSettled(
    looked.map((path) => findSources({ ...profile, choices: { ...profile.choices, tasks: [path] } })),
  );
  return found.flatMap((result) => {
    if (result.status === 'fulfilled') return result.value.first;
    // The file is gone, or what was looked in was no file.
    if (result.reason instanceof Refusal) return [];
    throw result.reason;
  });
}
