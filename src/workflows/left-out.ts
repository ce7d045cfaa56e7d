import type { Candidate } from '../activities/index.js';
import { explain, namePaths } from '../domain/left-out.js';
import type { Ending } from '../domain/task.js';
import { Ended } from './line.js';
import type { Work } from './work.js';

const SYMPTOM = 'Part of the work is in the worktree alone';

/** Ends a task whose branch would lack part of its work. As at the boundary, nothing of it is pushed. */
export function blockedByLeftOut({ attempts }: Work, { leftOut }: Candidate): Ended {
  const paths = namePaths(leftOut.map(({ path }) => path));
  const cause = leftOut.map(explain);
  const needs = `No commit could take ${paths}, so the task's worktree is kept. ${cause[0]} Do that there and retry the task, or answer with what the agent should do.`;
  const blocker = { symptom: `${SYMPTOM}: ${paths}.`, cause: cause.join('\n'), attempts, needs };
  return new Ended({ status: 'blocked', by: 'boundary', blocker });
}

export const isBlockedByLeftOut = (ending: Ending): boolean =>
  ending.status === 'blocked' && ending.blocker.symptom.startsWith(SYMPTOM);
