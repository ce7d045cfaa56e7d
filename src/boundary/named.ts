import { posix } from 'node:path';
import { filesMatching, isPattern } from '../shell/locate.js';
import type { Base } from './base.js';
import { foldersOf } from './places.js';

export interface Named {
  files: string[];
  folders: string[];
}

const indexes = new WeakMap<Base, { byName: Map<string, string[]>; folders: Set<string> }>();

/**
 * The files and folders whose names occur in a text of any language, wherever they stand in it. A name is looked
 * for from each of `starts` and from the root. Failing that, it means every file whose path ends with it.
 */
export function namedIn(base: Base, text: string, starts: string[]): Named {
  const index = indexes.get(base) ?? indexOf(base);
  const quoted = [...text.matchAll(/["']([^"'\n]{1,200})["']/g)].map(([, name = '']) => name);
  const [files, folders] = [new Set<string>(), new Set<string>()];
  for (const word of new Set([...(text.match(/[\p{L}\p{N}_.*/@+-]+/gu) ?? []), ...quoted])) {
    if (word.length > 200 || !/[\p{L}\p{N}]/u.test(word)) continue;
    const name = posix.normalize(`./${word}`).replace(/\/$/, '');
    const paths = [...new Set([...starts, '.'].map((start) => posix.join(start, name)))];
    const isGlob = isPattern(name) && /^[^\s()[\]{}]*[./][^\s()[\]{}]*$/.test(name);
    const exact = paths.flatMap((path) => (isGlob ? filesMatching(base, path) : base.files.has(path) ? path : []));
    const end = name.replace(/^(\.\.\/)+/, '');
    const alike = end.includes('.') || end.includes('/') ? (index.byName.get(posix.basename(end)) ?? []) : [];
    for (const path of exact.length > 0 ? exact : alike.filter((each) => `/${each}`.endsWith(`/${end}`)))
      files.add(path);
    for (const path of paths) if (path !== '.' && index.folders.has(path)) folders.add(path);
  }
  return { files: [...files], folders: [...folders] };
}

function indexOf(base: Base) {
  const index = { byName: new Map<string, string[]>(), folders: new Set<string>() };
  for (const path of base.files.keys()) {
    const name = posix.basename(path);
    if (!index.byName.get(name)?.push(path)) index.byName.set(name, [path]);
    for (const folder of foldersOf(path)) index.folders.add(folder);
  }
  indexes.set(base, index);
  return index;
}

export const isBelow = (path: string, folders: Set<string>): boolean =>
  foldersOf(path).some((folder) => folders.has(folder));
