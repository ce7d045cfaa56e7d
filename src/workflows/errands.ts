import { type Errand, purposeOf } from '../domain/errand.js';
import type { Ending } from '../domain/task.js';
import { blocked } from './blocked.js';
import { ensureGreen, mergeIn } from './merge.js';
import { causeOf, homeStep } from './steps.js';
import { Unit } from './unit.js';
import type { Work } from './work.js';

/** What a published task was taken up again for. Each change passes the same gate and reviews as any other. */
export async function runErrands(work: Work): Promise<void> {
  const { errands, resume, number } = work.brief;
  if (errands.length === 0) return;
  work.note(`Taken up again for ${purposeOf(errands)}`);
  await mergeIn(
    work,
    errands.flatMap(({ merge }) => merge ?? []),
    { complete: true },
  );
  if (work.head !== resume?.head) await ensureGreen(work);
  const start = work.head;
  for (const { order } of errands) {
    if (!order) continue;
    const before = work.head;
    // A fix for findings may go back to the commit before it, which needs a receipt then.
    if (order.findings) await ensureGreen(work);
    await new Unit(work, 'mend').build(order);
    if (work.head !== before) work.challenged = false;
  }
  // A failed check may have been put right by what the branch has taken in since. An overruling is not.
  const unmet = ({ order }: Errand): boolean =>
    order !== undefined && !order.findings && work.head === (order.reason ? resume?.head : start);
  if (errands.every(unmet))
    throw blocked(work, { symptom: 'The agent changed nothing.', needs: `Read why: \`nightshift logs ${number}\`` });
}

/** Says in each review thread what became of it. */
export async function answerThreads(work: Work): Promise<void> {
  const moved = work.head !== work.brief.resume?.head;
  const replies = work.brief.errands.flatMap(({ threads = {}, order }) =>
    (order?.findings ?? []).flatMap(({ id, title }) => {
      const changed = moved && !work.settled.includes(title);
      const thread = threads[id];
      return thread ? { thread, commit: changed ? work.head : undefined, how: work.reproductions.get(title) } : [];
    }),
  );
  if (replies.length === 0) return;
  await work.line
    .unlessHalted(() => homeStep('Answer the review threads').reply(work.next('reply'), replies))
    .catch((error) => work.note(`Its review threads could not be answered: ${causeOf(error)}`));
}

/** An errand that fails takes nothing from the published task. One that was only cut short stays in the record. */
export function giveUpErrands(work: Work, cause: Ending): void {
  const { errands, number } = work.brief;
  const failed = cause.status === 'blocked';
  const why = failed ? troubleOf(cause.blocker) : `${cause.note}.`;
  const text = `It is unchanged, since the work for ${purposeOf(errands)} did not finish: ${why}`;
  work.note(text);
  // The rehearsal speaks for its own repairs.
  const own = errands.filter(({ stackOn }) => stackOn === undefined);
  if (own.length === 0) return;
  work.report({ type: 'needsYou', text: `${text} To try again: \`nightshift retry ${number}\`` });
  work.journal.add({ type: 'errands', task: number, left: own.map((errand) => ({ ...errand, failed })) });
}

const troubleOf = ({ symptom, needs }: { symptom: string; needs: string }): string =>
  needs.includes(symptom) ? needs : `${symptom} ${needs}`;
