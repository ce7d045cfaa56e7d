import { resolve } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { writeFile } from 'atomically';
import type { Profile } from '../home/profile.js';
import { LINE_BREAK, type TextFile } from './file.js';
import { type Found, readFiles } from './found.js';
import { type Past, readHistory } from './history.js';
import type { Edit } from './shapes/entry.js';
import { findSources } from './sources.js';
import { createJudge } from './standing.js';

export interface Ticks {
  ticked: { title: string; source: string }[];
  unticked: { title: string; source: string; reason: string }[];
}

/** Ticks what has merged in the working copy's task files, and changes no other byte. */
export async function tickMerged(profile: Profile, past: Past): Promise<Ticks> {
  const { first, later } = await findSources(profile);
  const { found } = await readFiles(profile, [...first, ...later, ...(await earlierFiles(profile, past))]);
  const open = [...found.values()].flat().filter(({ done }) => !done);
  const judge = createJudge((await readHistory(profile, past)).traces, open);
  const merged = new Map<TextFile, Found[]>();
  const ticks: Ticks = { ticked: [], unticked: [] };
  for (const entry of open) {
    const { is, built } = judge(entry);
    if (is !== 'done' || built.some(({ state }) => state !== 'merged')) continue;
    if (built.some(({ keys, textHash }) => keys[0] === entry.key && textHash !== entry.textHash)) {
      const reason = 'its text has changed since it was built; retitle it if it is new work';
      ticks.unticked.push({ title: entry.title, source: `${entry.file.path}:${entry.line + 1}`, reason });
      continue;
    }
    (merged.get(entry.file) ?? merged.set(entry.file, []).get(entry.file))?.push(entry);
  }

  for (const [file, entries] of merged) {
    const locate = createLocator(file);
    const patches = entries.flatMap(({ title, line, tick }) => {
      const source = `${file.path}:${line + 1}`;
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
  return found.flatMap((result) => (result.status === 'fulfilled' ? result.value.first : []));
}

interface Patch {
  start: number;
  end: number;
  bytes: Buffer;
}

/** Gives the function that turns an edit of the text into one of the bytes, if the bytes there are what it expects. */
function createLocator({ bytes, lines }: TextFile): (edit: Edit) => Patch | undefined {
  const encoding = getBOMEncoding(bytes);
  const wide = encoding?.startsWith('utf-16');
  const ordered = (units: Buffer): Buffer => (encoding === 'utf-16be' ? units.swap16() : units);
  const encode = (text: string): Buffer => ordered(Buffer.from(text, wide ? 'utf16le' : 'utf8'));
  const units = wide
    ? ordered(Buffer.from(bytes.subarray(0, bytes.length & ~1))).toString('utf16le')
    : bytes.toString('latin1');
  const breaks = [...units.matchAll(LINE_BREAK)].map((match) => (match.index + match[0].length) * (wide ? 2 : 1));
  const starts = [encoding ? encode('\ufeff').length : 0, ...breaks];
  return ({ line, column, from, to }) => {
    const before = lines[line]?.slice(0, column) ?? '';
    const expected = encode(before + from);
    const lineStart = starts[line] ?? 0;
    const end = lineStart + expected.length;
    if (!bytes.subarray(lineStart, end).equals(expected)) return undefined;
    return { start: lineStart + encode(before).length, end, bytes: encode(to) };
  };
}

function applyPatches(bytes: Buffer, patches: Patch[]): Buffer {
  const sorted = patches.toSorted((a, b) => a.start - b.start);
  const pieces = sorted.flatMap((patch, index) => [
    bytes.subarray(sorted[index - 1]?.end ?? 0, patch.start),
    patch.bytes,
  ]);
  return Buffer.concat([...pieces, bytes.subarray(sorted.at(-1)?.end)]);
}
