import { matchGlobs } from '../boundary/manifests.js';
import { fold } from '../boundary/places.js';
import { show } from '../boundary/wording.js';
import type { Violation } from '../domain/evidence.js';
import { kindOf } from '../domain/names.js';
import { changesBetween } from '../git/diff.js';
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
  const paths = [...new Set(changes.flatMap(({ before, after }) => [before?.path ?? [], after?.path ?? []].flat()))];
  const files = night.store.record.objective?.files ?? [];
  const matches = matchGlobs(files.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]));
  const measures = (path: string): boolean => matches(path) || files.some((file) => fold(file) === fold(path));
  const why = kind === 'lever' ? 'it is part of the measure' : `only ${source} may change until the ideas are approved`;
  return paths
    .filter(kind === 'lever' ? measures : (path) => path !== source)
    .slice(0, 50)
    .map((path) => ({ kind: 'task-file', path, text: `${show(path)} was changed, but ${why}.` }));
}
