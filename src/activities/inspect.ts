import { inspect } from '../boundary/inspect.js';
import type { Inspection } from '../domain/evidence.js';
import type { Night } from './night.js';
import { outOfScope } from './scope.js';

/** The boundary rules, for one task's commit. */
export async function inspectCommit(
  night: Night,
  number: number,
  commit: { base: string; head: string; message: string },
): Promise<Inspection> {
  const [{ project }, { command }] = await Promise.all([night.planned(), night.assignment(number)]);
  const [inspection, beyond] = await Promise.all([
    inspect(night.profile, { ...commit, project, command, taskFiles: night.opening.tonight.taskFiles }),
    outOfScope(night, number, commit),
  ]);
  return { ...inspection, violations: [...inspection.violations, ...beyond] };
}
