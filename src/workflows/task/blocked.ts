import type { Candidate } from '../../activities/index.js';
import type { Answer, Finding } from '../../domain/answers.js';
import { boundaryDecision, gistOf } from '../../domain/decisions.js';
import type { Inspection } from '../../domain/evidence.js';
import { leaveAskedFor, offerOf } from '../../domain/leave.js';
import { explain, namePaths } from '../../domain/left-out.js';
import type { Blocker } from '../../domain/record.js';
import type { Ending } from '../../domain/task.js';
import { Ended } from './channel.js';
import { breaksTask, describe } from './findings.js';
import type { TaskRun } from './run.js';
import { listOf } from './test-edits.js';

type Trouble = NonNullable<Answer<'implement'>['blocker']>;

/** Ends a task as blocked, with its attempts, what was refused to it and any boundary change that it tried. */
export function blocked(task: TaskRun, trouble: Trouble, acceptable = leaveOnOffer(task, trouble)): Ended {
  const { symptom, cause, needs, boundary } = trouble;
  const offer = acceptable?.leave ? [offerOf(acceptable.leave)] : [];
  const crosses = boundary === true || task.branch.crossed !== undefined;
  if (crosses) task.log.decide(boundaryDecision(needs));
  const denials = [...(task.branch.gate?.failure?.denials ?? []), ...task.effort.denials];
  const refused = denials.map(
    ({ call, setting }) => `Refused: ${call}${setting ? `, which \`${setting}\` in nightshift.yaml would allow` : ''}.`,
  );
  const blocker = {
    symptom,
    cause,
    attempts: task.effort.attempts,
    needs: [needs, ...gistOf(task.branch.crossed?.patch), ...[...new Set(refused)].slice(0, 5), ...offer].join(' '),
    acceptable,
    patch: task.branch.crossed?.patch,
  };
  return new Ended({ status: 'blocked', by: crosses ? 'boundary' : 'work', blocker });
}

/** The leave for the change that the agent made, or else for the one that it asks for. */
function leaveOnOffer({ branch, input }: TaskRun, { boundary, needs, needsLeave }: Trouble): Blocker['acceptable'] {
  // A published task is never blocked by a follow-up, so there would be nothing to accept.
  if (input.followUps.length > 0) return undefined;
  const { leave, keptChange } = branch.crossed ?? {};
  if (branch.crossed) return leave && { leave, keptChange };
  const asked = boundary ? leaveAskedFor(needsLeave, needs) : undefined;
  return asked && { leave: asked };
}

/** Ends a task whose implementer answered `blocked`. */
export function blockedByAgent(task: TaskRun, candidate: Inspection, trouble: Trouble): Ended {
  if (candidate.violations.length > 0) return blockedByBoundary(task, candidate, trouble);
  return blocked(task, trouble);
}

export function blockedByBoundary(task: TaskRun, { violations, patch }: Inspection, own?: Trouble): Ended {
  const paths = (kinds: typeof violations): string =>
    [...new Set(kinds.map(({ path }) => path))].slice(0, 10).join(', ');
  const guarded = violations.filter(({ kind }) => kind === 'protected');
  const needs =
    guarded.length > 0
      ? `The task changes ${paths(guarded)}. To make that change yourself, ${patch ? "apply the blocker's patch to" : 'make it on'} the default branch.`
      : `Look at ${paths(violations)} in the task's worktree; nothing of it was pushed.`;
  const { ending } = blocked(task, {
    symptom: own?.symptom ?? `The change crosses the boundary at ${paths(violations)}.`,
    cause: objections(violations),
    needs: own ? `${own.needs} ${needs}` : needs,
  });
  return new Ended(ending.status === 'blocked' ? { ...ending, by: 'boundary' } : ending);
}

export const objections = (violations: Inspection['violations']): string =>
  violations.map(({ path, text }) => (text.includes(path) ? text : `${path}: ${text}`)).join('\n');

/** Ends a task that weakens tests with nobody's yes. */
export function blockedByTestEdits(task: TaskRun): Ended {
  const { tests, reviews } = task;
  const [list, verdict] = [listOf(tests.weakened), tests.verdictOn()];
  const cause = verdict
    ? `The reviewer did not accept the test edits. ${verdict.objection ?? ''}`
    : `No reviewer could judge the test edits. ${reviews.pending?.error ?? ''}`;
  return blocked(
    task,
    {
      symptom: `It weakens existing tests: ${list}.`,
      cause: [cause.trim(), tests.reason && `The implementer's reason: ${tests.reason}`].filter(Boolean).join('\n'),
      needs: `If these tests are meant to change, accept that. Otherwise say what should happen: ${list}.`,
    },
    { testEdits: true },
  );
}

/** What is left when the rounds are over: a finding that breaks the task blocks it, and the rest stand. */
export function leaveUnfixed(task: TaskRun, findings: Finding[]): void {
  for (const finding of findings) if (!breaksTask(finding)) task.findings.setAside(finding, 'standing');
  const breaking = findings.filter(breaksTask);
  if (breaking.length === 0) return;
  throw blocked(
    task,
    {
      symptom: `The review still finds that it breaks the task: ${breaking.map(({ title }) => title).join('; ')}`,
      cause: breaking.map(describe).join('\n'),
      needs: `Say how to resolve this, or accept it as it is: ${listOf(breaking.map(({ title }) => title))}`,
    },
    { findings: breaking.map(({ title }) => title) },
  );
}

const LEFT_OUT = 'Part of the work is in the worktree alone';

/** Ends a task whose branch would lack part of its work. As at the boundary, nothing of it is pushed. */
export function blockedByLeftOut({ effort: { attempts } }: TaskRun, { leftOut }: Candidate): Ended {
  const paths = namePaths(leftOut.map(({ path }) => path));
  const cause = leftOut.map(explain);
  const needs = `No commit could take ${paths}, so the task's worktree is kept. ${cause[0]} Do that there and retry the task, or answer with what the agent should do.`;
  const blocker = { symptom: `${LEFT_OUT}: ${paths}.`, cause: cause.join('\n'), attempts, needs };
  return new Ended({ status: 'blocked', by: 'boundary', blocker });
}

export const isBlockedByLeftOut = (ending: Ending): boolean =>
  ending.status === 'blocked' && ending.blocker.symptom.startsWith(LEFT_OUT);
