import { filesGivingLeave } from '../backlog/leave.js';
import { inspect } from '../boundary/inspect.js';
import { show } from '../boundary/places.js';
import type { Inspection, Violation } from '../domain/evidence.js';
import { leaveOf } from '../domain/leave.js';
import { kindOf } from '../domain/names.js';
import { changesBetween, pathsOf } from '../git/diff.js';
import type { Night } from '../night/night.js';
import { changesToMeasure } from '../objective/index.js';

/** The boundary rules, for one task's commit. */
export async function inspectCommit(
  night: Night,
  number: number,
  commit: { base: string; head: string; message: string },
): Promise<Inspection> {
  const [{ project }, { command }] = await Promise.all([night.planned(), night.assignment(number)]);
  const leave = leaveOf(night.task(number));
  const [inspection, beyond, granting] = await Promise.all([
    inspect(night.profile, { ...commit, project, command, leave, taskFiles: night.opening.tonight.taskFiles }),
    outOfScope(night, number, commit),
    filesGivingLeave(night.profile, commit.base, commit.head),
  ]);
  const grants = granting.map((path): Violation => {
    const text = `${show(path)} gains an item with May change:, but only the user gives leave.`;
    return { kind: 'task-file', path, text };
  });
  return { ...inspection, violations: [...inspection.violations, ...beyond, ...grants] };
}

/** A lever leaves the measure alone, and an offer of ideas changes nothing but its task file. */
async function outOfScope(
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
