import { causeOf, USUAL } from '../steps.js';
import type { TaskRun } from './run.js';

// What a task does only when it runs on a guest.

/** Gives another machine's worker what it needs to know of the task. */
export async function handToGuest({ input, steps }: TaskRun): Promise<void> {
  if (!input.worker) return;
  const context = await steps.run('packTask', undefined);
  await steps.run('unpackTask', { context, afresh: !input.progress });
}

/** Puts reviewed work on origin, where it outlives the machine. Work on unpublished parents stays local. */
export async function pushSoFar({ input, steps, branch, log }: TaskRun): Promise<boolean> {
  if (!input.worker || !input.parentsFinal || input.progress?.done) return false;
  // The final push waits for origin, and says why if it refuses.
  return steps
    .run('push', { head: branch.head, quietly: true }, { label: 'Push so far', options: USUAL })
    .catch((error) => {
      log.note(`Its work so far stays on its worker: ${causeOf(error)}`);
      return false;
    });
}
