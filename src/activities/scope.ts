import { matchFolders } from '../boundary/manifests.js';
import { fold, foldersOf } from '../boundary/places.js';
import { show } from '../boundary/wording.js';
import type { Violation } from '../domain/evidence.js';
import { kindOf } from '../domain/names.js';
import type { ObjectiveMap } from '../domain/objective.js';
import { type Change, changesBetween } from '../git/diff.js';
import type { Night } from './night.js';

/** A lever leaves the measure alone, and an offer of ideas changes nothing but its task file. */
export async function outOfScope(
  night: Night,
  number: number,
  { base, head }: { base: string; head: string },
): Promise<Violation[]> {
  const { key, source } = night.task(number);
  const kind = kindOf(key);
  if (!kind) return [];
  const changes = await changesBetween(night.profile, base, head);
  const [paths, why] =
    kind === 'lever'
      ? [changesToMeasure(changes, night.store.record.objective ?? { files: [] }), 'it is part of the measure']
      : [pathsOf(changes).filter((path) => path !== source), `only ${source} may change until the ideas are approved`];
  return paths
    .slice(0, 50)
    .map((path) => ({ kind: 'task-file', path, text: `${show(path)} was changed, but ${why}.` }));
}

export function changesToMeasure(
  changes: Change[],
  { files, fixtures = [] }: Pick<ObjectiveMap, 'files' | 'fixtures'>,
): string[] {
  const isFreed = matchFolders(files.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : [])));
  const [isOwn, isFixture] = [matcherOf(files), matcherOf(fixtures)];
  const existing = new Set(changes.flatMap(({ before }) => before?.path ?? []));
  return pathsOf(changes).filter((path) => !isFreed(path) && (isOwn(path) || (existing.has(path) && isFixture(path))));
}

const pathsOf = (changes: Change[]): string[] => [
  ...new Set(changes.flatMap(({ before, after }) => [before?.path ?? [], after?.path ?? []].flat())),
];

/** An entry is a glob, or a plain name that may well hold a glob's characters. */
function matcherOf(entries: string[]): (path: string) => boolean {
  const wanted = entries.filter((entry) => !entry.startsWith('!'));
  const matches = matchFolders(wanted.filter((entry) => /[*?[{]|^\.?\//.test(entry)));
  const names = new Set(wanted.map((entry) => fold(entry.replace(/\/$/, ''))));
  return (path) => matches(path) || [path, ...foldersOf(path)].some((step) => names.has(fold(step)));
}
