import { CancellationScope } from '@temporalio/workflow';
import type { TaskBrief, TaskOutcome } from '../domain/task.js';
import { blocked, judgeTestEdits } from './blocked.js';
import { challenge, reviewBranch } from './branch-review.js';
import { runErrands } from './errands.js';
import { endShort, publish } from './finish.js';
import { checkpoint, settleIn } from './guest.js';
import { writeIdeas } from './ideas.js';
import { asLeversEnd, weigh } from './lever.js';
import { ensureGreen, mergeIn } from './merge.js';
import { moveOffWithdrawn } from './move.js';
import { step } from './steps.js';
import { Unit } from './unit.js';
import { Work } from './work.js';

/** One task, from its worktree to its draft PR. A follow-up is the same story from a later starting point. */
export async function task(brief: TaskBrief): Promise<TaskOutcome> {
  const work = new Work(brief);
  CancellationScope.current().cancelRequested.catch(() =>
    work.line.halt({ status: 'stopped', note: 'It was cancelled in Temporal.' }),
  );
  return CancellationScope.nonCancellable(async () => {
    try {
      await openWork(work);
      await buildUnits(work);
      await runErrands(work);
      await weigh(work);
      await work.line.freeSlot(work.head, await checkpoint(work));
      await reviewBranch(work);
      await challenge(work);
      await joinParents(work);
      await weigh(work);
      return await publish(work);
    } catch (error) {
      return endShort(work, asLeversEnd(work, error));
    }
  });
}

async function openWork(work: Work): Promise<void> {
  const { parents, resume, stranded, worker, run } = work.brief;
  if (!resume?.done) work.note(resume || stranded ? 'Continued from its earlier work' : 'Started');
  work.set({ runs: run, worker: worker ?? null });
  await settleIn(work);
  const { toMerge, checked, ...opened } = await step('Worktree').openWork(work.next('open'), {
    parents,
    resume,
    stranded,
  });
  Object.assign(work, opened);
  if (resume?.done && checked) work.checkedHead = opened.head;
  if (resume?.done) work.published = { ...resume, head: opened.head, base: opened.base };
  work.line.throwIfHalted();
  const complete = resume?.done === true || work.built;
  // Opening the worktree has just looked at the base.
  const moved = await moveOffWithdrawn(work, { parents, complete, look: false });
  if (!moved) await mergeIn(work, toMerge, { complete });
  work.parents = parents;
}

async function buildUnits(work: Work): Promise<void> {
  const { resume, rules } = work.brief;
  if (resume?.done) return;
  if (work.brief.kind === 'ideas') return writeIdeas(work);
  if (work.built) return ensureGreen(work);
  work.challenged = false;
  for (let count = 0; count < rules.units; count++) {
    const unit = new Unit(work, 'build');
    await unit.build({});
    if (unit.complete) return;
    await checkpoint(work);
  }
  throw blocked(work, {
    symptom: `It is still unfinished after ${rules.units} units.`,
    needs: 'Split the task, or raise `limits.units` in nightshift.yaml.',
  });
}

async function joinParents(work: Work): Promise<void> {
  const parents = await work.line.finalParents();
  work.redone = false;
  const fresh = parents.filter((head) => !work.parents.includes(head));
  // A parent that was moved is not merged, since that would keep its old commits too.
  const moved = fresh.length > 0 && (await moveOffWithdrawn(work, { parents, complete: true, look: true }));
  if (!moved) await mergeIn(work, fresh, { complete: true });
  work.parents = parents;
  // Checks take long enough for the base to be rewritten meanwhile.
  do await checkHead(work);
  while (await moveOffWithdrawn(work, { parents, complete: true, look: true }));
  judgeTestEdits(work);
}

async function checkHead(work: Work): Promise<void> {
  // After a move with conflicts, the work that was redone needs the reviews of the whole branch again.
  if (work.redone) {
    work.redone = false;
    await reviewBranch(work);
    await challenge(work);
  }
  // A catch-up that changed nothing still has the receipt that it was published with.
  if (work.head !== work.checkedHead || work.editedTests.length > 0) await ensureGreen(work);
}
