import { isDeepStrictEqual } from 'node:util';
import JSON5 from 'json5';
import { diff3Merge } from 'node-diff3';
import { isTable } from './package.js';

// Three-way merges that are finer than git's. None knows whether its result makes sense: the caller checks that.

export interface Sides<T = string> {
  base: T;
  ours: T;
  theirs: T;
}

export const mapSides = <T, U>({ base, ours, theirs }: Sides<T>, map: (side: T) => U): Sides<U> => ({
  base: map(base),
  ours: map(ours),
  theirs: map(theirs),
});

/** Keeps the lines that either side added, and drops those that either removed. */
export function mergeLines(texts: Sides): string {
  const { base, ours, theirs } = mapSides(texts, (text) => text.split('\n'));
  return diff3Merge(ours, base, theirs)
    .flatMap(({ ok, conflict }) =>
      conflict ? interleave(mapSides({ base: conflict.o, ours: conflict.a, theirs: conflict.b }, itemByItem)) : ok,
    )
    .join('\n');
}

const STRING = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const ONE_LINE_ARRAY = new RegExp(String.raw`^([\w-]+ *= *\[)((?:[ ,]|${STRING})*)\](\r?)$`);
const LAST_ITEM = new RegExp(String.raw`^\s+(?:${STRING})(?=\r?$)`);

/** Gives each item of a TOML array of strings a line of its own, and a comma. */
const itemByItem = (lines: string[]): string[] =>
  lines.flatMap((line) => {
    const [, opening, items = '', ending] = ONE_LINE_ARRAY.exec(line) ?? [];
    if (!opening) return line.replace(LAST_ITEM, '$&,');
    const each = Array.from(items.matchAll(new RegExp(STRING, 'g')), ([item]) => `    ${item},`);
    return [opening, ...each, ']'].map((part) => part + ending);
  });

/** Each line of theirs goes after the one that it followed, and then after those of ours that sort before it. */
function interleave({ base, ours, theirs }: Sides<string[]>): string[] {
  const merged = ours.filter((line) => theirs.includes(line) || !base.includes(line));
  let at = 0;
  for (const line of theirs) {
    const found = merged.indexOf(line, at);
    if (found >= 0) at = found + 1;
    else if (!base.includes(line)) {
      while (at < merged.length && !theirs.includes(merged[at] ?? '') && (merged[at] ?? '') < line) at++;
      merged.splice(at++, 0, line);
    }
  }
  return merged;
}

/** Key by key, in the layout of ours. Where both changed one value, ours stands. */
export function mergeJson(texts: Sides): string {
  const merged = mergeValues(mapSides(texts, (text): unknown => JSON5.parse(text || '{}')));
  const [indent] = /^[ \t]+/m.exec(texts.ours) ?? [];
  const text = JSON.stringify(merged, null, indent) + (texts.ours.endsWith('\n') ? '\n' : '');
  return texts.ours.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

function mergeValues({ base, ours, theirs }: Sides<unknown>): unknown {
  if (isDeepStrictEqual(base, ours)) return theirs;
  // The parts of two versions of a package do not mix.
  if (!isTable(ours) || !isTable(theirs) || ('integrity' in ours && ours.integrity !== theirs.integrity)) return ours;
  const old = isTable(base) ? base : {};
  const merged = keysOf(Object.keys(ours), Object.keys(theirs)).map((key) => [
    key,
    mergeValues({ base: old[key], ours: ours[key], theirs: theirs[key] }),
  ]);
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

/** Sorted, if both were. */
function keysOf(ours: string[], theirs: string[]): string[] {
  const sorted = (keys: string[]): string[] => keys.toSorted((a, b) => a.localeCompare(b, 'en'));
  const all = [...new Set([...ours, ...theirs])];
  return [ours, theirs].every((keys) => isDeepStrictEqual(keys, sorted(keys))) ? sorted(all) : all;
}

/** A TOML lockfile, package by package. */
export const mergePackageTables = (texts: Sides): string => mergeByName(mapSides(texts, tablesByName));

export const mergeYarnEntries = (texts: Sides): string => mergeByName(mapSides(texts, entriesByRange));

/** Where both changed a part, ours stands, and the package manager sees that it is stale. */
function mergeByName({ base, ours, theirs }: Sides<Map<string, string>>): string {
  const names = [...new Set([...ours.keys(), ...theirs.keys()])].sort();
  const changed = (side: Map<string, string>, name: string): boolean => side.get(name) !== base.get(name);
  const isStale = names.some((name) => changed(ours, name) && changed(theirs, name));
  const tables = names.map((name) => {
    const table = (changed(ours, name) ? ours : theirs).get(name);
    // A stale table may still name what the other side removed.
    return table ?? (isStale ? (ours.get(name) ?? theirs.get(name)) : '');
  });
  return `${tables.join('').trimEnd()}\n`;
}

// These sort before and after every package's name.
const [HEAD, TAIL] = ['', '~'];

function tablesByName(text: string): Map<string, string> {
  const tables = new Map<string, string>();
  for (const part of text.split(/^(?=\[\[package\]\]|\[(?:extras|metadata)\])/m)) {
    const [, name = tables.size === 0 ? HEAD : TAIL] = /^\[\[package\]\]\s+name = "(.+)"/.exec(part) ?? [];
    tables.set(name, `${tables.get(name) ?? ''}${part.trimEnd()}\n\n`);
  }
  return tables;
}

const entriesByRange = (text: string): Map<string, string> =>
  new Map(text.split(/(?:\r?\n){2,}/).map((entry) => [entry.split('\n')[0] ?? '', `${entry.trimEnd()}\n\n`]));
