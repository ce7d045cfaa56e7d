import { leftBehindDecision } from '../domain/decisions.js';
import { blocked } from './blocked.js';
import { mergeIn } from './merge.js';
import { step } from './steps.js';
import { Unit } from './unit.js';
import type { Work } from './work.js';

/**
 * The answer to a rewritten base, where a merge would keep the commits that were taken off it: the task's own commits
 * move, and the agent redoes what conflicts. Says whether the branch moved.
 */
export async function moveOffWithdrawn(
  work: Work,
  { parents, complete, look }: { parents: string[]; complete: boolean; look: boolean },
): Promise<boolean> {
  const { head: oldHead, base: oldBase } = work;
  const order = { head: oldHead, base: oldBase, parents, look };
  const move = await step('Look for a rewritten base').moveOffWithdrawn(work.next('move'), order);
  if (move) {
    const { withdrawn, conflicts, footing, ...branch } = move;
    const reviewed = work.lastReviewed === oldHead && conflicts.length === 0;
    // The checks have not seen this base, and the proof is against it.
    Object.assign(work, branch, { gate: undefined, lastReviewed: reviewed ? branch.head : branch.base });
    work.note(`Moved from ${oldHead.slice(0, 7)} onto ${branch.base.slice(0, 7)}, without ${withdrawn}`);
    if (conflicts.length > 0) await redo(work, conflicts, oldHead, complete);
    else if (branch.head === branch.base && oldHead !== oldBase && complete) throw nothingLeft(work, oldHead);
    else work.set({ head: branch.head, baseCommit: branch.base });
    await mergeIn(work, footing, { complete });
  }
  work.line.throwIfHalted();
  return move !== undefined;
}

async function redo(work: Work, conflicts: string[], oldHead: string, complete: boolean): Promise<void> {
  work.decide(leftBehindDecision(conflicts, oldHead));
  // The conversation remembers files that are gone.
  Object.assign(work, { challenged: false, redone: true, sessions: {}, draft: 'unknown' });
  // An unfinished task goes on with its units anyway.
  if (!complete) return;
  const feedback = `The base was rewritten, and some of its commits were taken back on purpose. The task's changes are in the working folder, uncommitted, apart from those to the files below, which did not fit. Redo what the task still needs of those. Restore nothing from the old history.\n${conflicts.join('\n')}`;
  await new Unit(work, 'mend').build({ feedback });
}

const nothingLeft = (work: Work, oldHead: string): Error =>
  blocked(work, {
    symptom: `On its rewritten base it changes nothing. Its work was commit ${oldHead.slice(0, 7)}.`,
    needs: `If the rewrite has done the task, tick it and run \`nightshift undo ${work.brief.number}\`. Otherwise say what should change.`,
  });
