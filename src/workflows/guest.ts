import { setHandler } from '@temporalio/workflow';
import { eventsSignal } from './messages.js';
import { causeOf, homeStep, step } from './steps.js';
import type { Work } from './work.js';

/** Gives another machine's worker what it needs to know of the task, and passes on what it reports. */
export async function settleIn(work: Work): Promise<void> {
  const { worker, resume } = work.brief;
  if (!worker) return;
  setHandler(eventsSignal, (batch) => work.journal.forward(batch));
  work.journal.onLimit = (limit) => void work.line.tell({ news: 'limit', limit, ofNight: true });
  const papers = await homeStep('Write its papers').pack(work.next('pack'), undefined);
  await step('Hand it to its worker').unpack(work.next('unpack'), { papers, afresh: !resume });
}

/** Puts a guest's reviewed work on origin, where it outlives the machine. Work on unpublished parents stays local. */
export async function checkpoint(work: Work): Promise<boolean> {
  const { worker, parentsFinal, resume } = work.brief;
  if (!worker || !parentsFinal || resume?.done) return false;
  // The final push waits for origin, and says why if it refuses.
  return step('Push so far')
    .push(work.next('push'), { head: work.head, quietly: true })
    .catch((error) => {
      work.note(`Its work so far stays on its worker: ${causeOf(error)}`);
      return false;
    });
}
