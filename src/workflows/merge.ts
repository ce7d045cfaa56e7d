import { runGate } from './candidate.js';
import { step } from './steps.js';
import { Unit } from './unit.js';
import type { Work } from './work.js';

/** The one answer to a moved base: merge it in, and let the agent resolve what conflicts. */
export async function mergeIn(work: Work, commits: string[], { complete }: { complete: boolean }): Promise<void> {
  for (const commit of commits) {
    const merge = await step('Merge the moved base').mergeIn(work.next('merge'), {
      head: work.head,
      base: work.base,
      commit,
      complete,
    });
    work.line.throwIfHalted();
    if (!merge) continue;
    const allReviewed = work.lastReviewed === work.head;
    // The checks have not seen this base, and the proof is against it.
    work.gate = undefined;
    if ('conflicts' in merge) {
      work.note(`Merging ${commit.slice(0, 7)} conflicts in ${merge.conflicts.join(', ')}`);
      work.merging = { commit, base: merge.base };
      work.lastReviewed = merge.base;
      const hadWork = work.head !== work.base;
      await new Unit(work, complete ? 'mend' : 'join').build({ reason: 'merge', feedback: merge.conflicts.join('\n') });
      // Where only its parents conflicted, the task's own work starts after that.
      if (!hadWork) work.base = work.head;
    } else {
      work.note(`Merged the moved base ${commit.slice(0, 7)}`);
      Object.assign(work, merge, { lastReviewed: allReviewed ? merge.head : merge.base });
      work.set({ head: merge.head, baseCommit: merge.base });
    }
  }
}

/** Makes sure that the gate has passed the exact head. */
export async function ensureGreen(work: Work): Promise<void> {
  const { green, failure } = await runGate(work, { commit: work.head, tree: work.tree });
  if (!green)
    await new Unit(work, 'mend').build({ reason: 'check', feedback: `${failure?.symptom}\n${failure?.output}` });
}
