import { CancellationScope, setWorkflowOptions } from '@temporalio/workflow';
import type { KeptChange } from '../../domain/evidence.js';
import type { FollowUp } from '../../domain/follow-up.js';
import type { TaskInput, TaskOutcome } from '../../domain/task.js';
import { onceConfirmed, settleDraft } from './ahead.js';
import { blocked, blockedByBoundary } from './blocked.js';
import { challenge, reviewBranch, reviewKeptWork, settleProof, settleTestEdits } from './branch-review.js';
import { DoneByUser } from './done-by-user.js';
import { endAsDoneByUser, endShort, publish } from './finish.js';
import { restoreAcceptedWork, runFollowUps } from './follow-ups.js';
import { asLeversEnd, measureGain } from './lever.js';
import { mergeIn, moveOffWithdrawn } from './merge.js';
import { handToGuest, pushSoFar } from './remote.js';
import { newTaskRun, type TaskRun } from './run.js';
import { ensureGreen, Unit } from './unit.js';

/** One task, from its worktree to its draft PR. A follow-up is the same story from a later starting point. */
export async function task(input: TaskInput): Promise<TaskOutcome> {
  const task = newTaskRun(input);
  return CancellationScope.nonCancellable(async () => {
    try {
      const { keptChange, restored } = await openWork(task);
      await buildUnits(task, keptChange);
      await runFollowUps(task, restored);
      await settleTestEdits(task);
      await measureGain(task);
      await reviewKeptWork(task);
      await releaseDependents(task);
      await reviewBranch(task);
      await challenge(task);
      await settleProof(task);
      await joinParents(task);
      await measureGain(task);
      return await publish(task);
    } catch (error) {
      await task.branch.stress.stop();
      if (error instanceof DoneByUser) return endAsDoneByUser(task, error.message);
      return endShort(task, asLeversEnd(task, await onceConfirmed(task, error)));
    }
  });
}

// By default a fault in this code would be retried for ever, while the night waited for it.
setWorkflowOptions({ failureExceptionTypes: [Error] }, task);

/** Gives what the user has just accepted: a change in the worktree, or follow-ups whose work is back on the branch. */
async function openWork(task: TaskRun): Promise<{ keptChange?: KeptChange; restored: FollowUp[] }> {
  const { input, branch, log, night } = task;
  const { progress, stranded, worker, run, ahead } = input;
  if (!progress?.done) log.note(progress || stranded ? 'Continued from its earlier work' : 'Started');
  if (ahead)
    log.note(ahead === 'plan' ? 'It does not wait for the planner' : "It does not wait for its parent's review");
  log.set({ runs: run, worker: worker ?? null });
  await handToGuest(task);
  const { toMerge, testEdits, acceptedFindings = [], keptChange } = await branch.open();
  log.set({ keptChange: null });
  if (testEdits) task.tests.recall(testEdits);
  task.findings.markAccepted(acceptedFindings);
  const restored = await restoreAcceptedWork(task);
  night.throwIfHalted();
  if (toMerge.length > 0) await settleDraft(task);
  if (!branch.isProvisional) await joinFooting(task, toMerge);
  return { keptChange, restored };
}

/** Brings in what the task builds on and does not hold yet. That makes commits, so it waits to be confirmed. */
async function joinFooting(task: TaskRun, toMerge: string[]): Promise<void> {
  const { input, branch, night } = task;
  const parents = await night.untilConfirmed();
  const wanted = toMerge.map((commit) => parents[input.parents.indexOf(commit)] ?? commit);
  const complete = input.progress?.done === true || branch.openedAt.built;
  // Opening the worktree has just looked at the base, which holds no commit that was taken off it.
  const moved = !branch.openedAt.onBase && (await moveOffWithdrawn(task, { parents, complete, look: false }));
  if (!moved) await mergeIn(task, wanted, { complete });
  branch.holdParents(parents);
}

async function buildUnits(task: TaskRun, keptChange: KeptChange | undefined): Promise<void> {
  const { progress, rules, kind } = task.input;
  if (progress?.done) return;
  if (kind === 'ideas') return writeIdeas(task);
  if (task.branch.openedAt.built) return ensureGreen(task);
  task.reviews.challenged = false;
  for (let count = 0; count < rules.units; count++) {
    const unit = new Unit(task, 'build');
    const isKept = count === 0 && keptChange?.complete;
    await unit.build({}, isKept ? { outcome: 'complete', commit: keptChange.subject } : undefined);
    if (unit.complete) return;
    await pushSoFar(task);
  }
  throw blocked(task, {
    symptom: `It is still unfinished after ${rules.units} units.`,
    needs: 'Split the task, or raise `limits.units` in nightshift.yaml.',
  });
}

/** The one unit of an offer of ideas, which the worker writes itself. */
async function writeIdeas(task: TaskRun): Promise<void> {
  const { branch, steps, night } = task;
  if (branch.isEmpty) {
    await steps.run('writeIdeas', { head: branch.head });
    const candidate = await branch.snapshot('docs: offer ideas as tasks', 'complete');
    night.throwIfHalted();
    if (candidate.violations.length > 0) throw blockedByBoundary(task, candidate);
    await branch.advanceTo(candidate);
  }
  await ensureGreen(task);
}

async function releaseDependents(task: TaskRun): Promise<void> {
  task.night.release(task.branch.head, await pushSoFar(task));
}

async function joinParents(task: TaskRun): Promise<void> {
  const { branch, night } = task;
  const parents = await night.finalParents();
  const order = { parents, complete: true, look: true };
  const fresh = parents.filter((head) => !branch.parents.includes(head));
  // A parent that was moved is not merged, since that would keep its old commits too.
  let moved = fresh.length > 0 && (await moveOffWithdrawn(task, order));
  if (!moved) await mergeIn(task, fresh, { complete: true });
  branch.holdParents(parents);
  // Checks take long enough for the base to be rewritten meanwhile.
  do {
    if (moved === 'redone') {
      await reviewBranch(task);
      await challenge(task);
    }
    if (!branch.hasPublishedReceipt) await ensureGreen(task);
    await settleTestEdits(task);
    moved = await moveOffWithdrawn(task, order);
  } while (moved);
}
