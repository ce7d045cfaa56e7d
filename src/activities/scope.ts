import type { Violation } from '../domain/evidence.js';
import { kindOf } from '../domain/names.js';
import { changesBetween } from '../git/diff.js';
import type { Night } from './nights.js';

/** A lever leaves the measure alone, and a promotion changes nothing but its task file. */
export async function outOfScope(
  night: Night,
  number: number,
  { base, head }: { base: string; head: string },
): Promise<Violation[]> {
  const { key, source } = night.task(number);
  const kind = kindOf(key);
  if (kind !== 'ideas') return [];
  const changes = await changesBetween(night.profile, base, head);
  const paths = [...new Set(changes.flatMap(({ before, after }) => [before?.path ?? [], after?.path ?? []].flat()))];
  const text = `only ${source} may change until the user has approved the ideas.`;
  return paths
    .filter((path) => path !== source)
    .slice(0, 50)
    .map((path) => ({ kind: 'task-file', path, text: `${path} was changed, but ${text}` }));
}
