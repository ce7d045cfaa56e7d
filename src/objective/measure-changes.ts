import { matchFolders } from '../boundary/manifests.js';
import { fold, foldersOf } from '../boundary/places.js';
import type { ObjectiveMap } from '../domain/objective.js';
import { type Change, pathsOf } from '../git/diff.js';

export function changesToMeasure(
  changes: Change[],
  { files, fixtures = [] }: Pick<ObjectiveMap, 'files' | 'fixtures'>,
): string[] {
  const isFreed = matchFolders(files.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : [])));
  const [isOwn, isFixture] = [matcherOf(files), matcherOf(fixtures)];
  const existing = new Set(changes.flatMap(({ before }) => before?.path ?? []));
  return pathsOf(changes).filter((path) => !isFreed(path) && (isOwn(path) || (existing.has(path) && isFixture(path))));
}

/** An entry is a glob, or a plain name that may well hold a glob's characters. */
function matcherOf(entries: string[]): (path: string) => boolean {
  const wanted = entries.filter((entry) => !entry.startsWith('!'));
  const matches = matchFolders(wanted.filter((entry) => /[*?[{]|^\.?\//.test(entry)));
  const names = new Set(wanted.map((entry) => fold(entry.replace(/\/$/, ''))));
  return (path) => matches(path) || [path, ...foldersOf(path)].some((step) => names.has(fold(step)));
}
