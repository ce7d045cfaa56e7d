import { type FollowUp, purposeOf } from '../../domain/follow-up.js';
import type { Blocker } from '../../domain/record.js';
import type { Ending } from '../../domain/task.js';
import { causeOf } from '../steps.js';
import { blocked } from './blocked.js';
import { mergeIn } from './merge.js';
import type { TaskRun } from './run.js';
import { ensureGreen, Unit } from './unit.js';

/** What a published task was taken up again for. Each change passes the same gate and reviews as any other. */
export async function runFollowUps(task: TaskRun): Promise<void> {
  const { followUps, progress, number } = task.input;
  if (followUps.length === 0) return;
  task.log.note(`Taken up again for ${purposeOf(followUps)}`);
  await mergeIn(
    task,
    followUps.flatMap(({ merge }) => merge ?? []),
    { complete: true },
  );
  if (task.branch.hasMoved) await ensureGreen(task);
  const start = task.branch.head;
  for (const { order } of followUps) {
    if (!order) continue;
    const before = task.branch.head;
    // A fix for findings may go back to the commit before it, which needs a receipt then.
    if (order.findings) await ensureGreen(task);
    task.findings.adopt(order.findings ?? []);
    await new Unit(task, 'mend').build(order);
    if (task.branch.head !== before) task.reviews.challenged = false;
  }
  // A failed check may have been put right by what the branch has taken in since. An overruling is not.
  const unmet = ({ order }: FollowUp): boolean =>
    order !== undefined && !order.findings && task.branch.head === (order.reason ? progress?.head : start);
  if (followUps.every(unmet))
    throw blocked(task, { symptom: 'The agent changed nothing.', needs: `Read why: \`nightshift logs ${number}\`` });
}

/** Says in each review thread what became of it. */
export async function answerThreads({ input, branch, findings, steps, night, log }: TaskRun): Promise<void> {
  const replies = input.followUps.flatMap(({ threads = {} }) =>
    Object.entries(threads).map(([id, thread]) => {
      const changed = branch.hasMoved && !findings.outcomeOf(id);
      return { thread, commit: changed ? branch.head : undefined, how: findings.reproductionOf(id) };
    }),
  );
  if (replies.length === 0) return;
  await night
    .untilHalted(() => steps.run('reply', replies))
    .catch((error) => log.note(`Its review threads could not be answered: ${causeOf(error)}`));
}

/** A follow-up that fails takes nothing from the published task. One that was only cut short stays in the record. */
export function giveUpFollowUps(task: TaskRun, cause: Ending): void {
  const { followUps, number } = task.input;
  const failed = cause.status === 'blocked';
  const why = failed ? troubleOf(cause.blocker) : `${cause.note}.`;
  const text = `It is unchanged, since the work for ${purposeOf(followUps)} did not finish: ${why}`;
  task.log.note(text);
  // The rehearsal speaks for its own repairs.
  const own = followUps.filter(({ stackOn }) => stackOn === undefined);
  if (own.length === 0) return;
  task.log.needsYou(`${text} To try again: \`nightshift retry ${number}\``);
  task.log.journal.add({ type: 'followUps', task: number, left: own.map((followUp) => ({ ...followUp, failed })) });
}

function troubleOf({ symptom, cause = '', needs, acceptable }: Omit<Blocker, 'id' | 'task'>): string {
  // Its work is given up, so there is nothing to accept.
  if (acceptable?.testEdits || acceptable?.findings) return `${symptom} ${cause}`;
  return needs.includes(symptom) ? needs : `${symptom} ${needs}`;
}
