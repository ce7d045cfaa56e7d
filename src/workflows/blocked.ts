import type { Answer } from '../domain/answers.js';
import { gistOf } from '../domain/crossing.js';
import { boundaryDecision } from '../domain/decisions.js';
import type { Inspection } from '../domain/evidence.js';
import { Ended } from './line.js';
import type { Work } from './work.js';

type Trouble = NonNullable<Answer<'implement'>['blocker']>;

/** Ends a task as blocked, with its attempts, what was refused to it and any boundary change that it tried. */
export function blocked(work: Work, { symptom, cause, needs, boundary }: Trouble): Ended {
  const crosses = boundary === true || work.crossed !== undefined;
  if (crosses) work.decide(boundaryDecision(needs));
  const denials = [...(work.gate?.failure?.denials ?? []), ...work.denials];
  const refused = denials.map(
    ({ call, setting }) => `Refused: ${call}${setting ? `, which \`${setting}\` in nightshift.yaml would allow` : ''}.`,
  );
  const blocker = {
    symptom,
    cause,
    attempts: work.attempts,
    needs: [needs, ...gistOf(work.crossed?.patch), ...[...new Set(refused)].slice(0, 5)].join(' '),
    patch: work.crossed?.patch,
  };
  return new Ended({ status: 'blocked', by: crosses ? 'boundary' : 'work', blocker });
}

/** Ends a task whose implementer answered `blocked`. */
export function blockedByAgent(work: Work, candidate: Inspection, trouble: Trouble): Ended {
  if (candidate.violations.length > 0) return blockedByBoundary(work, candidate, trouble);
  return blocked(work, trouble);
}

export function blockedByBoundary(work: Work, { violations, patch }: Inspection, own?: Trouble): Ended {
  const paths = (kinds: typeof violations): string =>
    [...new Set(kinds.map(({ path }) => path))].slice(0, 10).join(', ');
  const guarded = violations.filter(({ kind }) => kind === 'protected');
  const needs =
    guarded.length > 0
      ? `The task changes ${paths(guarded)}. If you want that, ${patch ? "apply the blocker's patch to" : 'make that change on'} the default branch, or name the paths under \`boundary.allow\`.`
      : `Look at ${paths(violations)} in the task's worktree; nothing of it was pushed.`;
  const { ending } = blocked(work, {
    symptom: own?.symptom ?? `The change crosses the boundary at ${paths(violations)}.`,
    cause: objections(violations),
    needs: own ? `${own.needs} ${needs}` : needs,
  });
  return new Ended(ending.status === 'blocked' ? { ...ending, by: 'boundary' } : ending);
}

export const objections = (violations: Inspection['violations']): string =>
  violations.map(({ path, text }) => (text.includes(path) ? text : `${path}: ${text}`)).join('\n');

/** Tests that are gone, skipped or no longer pass need the implementer's decision and the reviewer's acceptance. */
export function judgeTestEdits(work: Work): void {
  const weakened = work.gate?.weakened ?? [];
  if (weakened.length === 0) return;
  const verbs = { deleted: 'is gone', skipped: 'is skipped', fails: 'fails as the base had it' };
  const list = weakened
    .slice(0, 10)
    .map(({ file, test, problem }) => `${test ? `"${test}" in ` : ''}${file} ${verbs[problem]}`)
    .join('; ');
  if (work.decisions.length > 0 && work.testEditsAccepted !== false) {
    work.report({ type: 'needsYou', text: `Check the changes to existing tests: ${list}.` });
    return;
  }
  // A retry then has the whole branch reviewed again, so that the edits are never accepted unseen.
  work.challenged = false;
  throw blocked(work, {
    symptom: `It weakens existing tests: ${list}.`,
    cause:
      work.decisions.length > 0
        ? 'The reviewer did not accept the test edits.'
        : 'The agent recorded no decision for that.',
    needs: `If these tests are meant to change, say so in the task: ${list}.`,
  });
}
