import { blockedByBoundary } from './blocked.js';
import { advance, snapshot } from './candidate.js';
import { ensureGreen } from './merge.js';
import { step } from './steps.js';
import type { Work } from './work.js';

/** The one unit of an offer of ideas, which the worker writes itself. */
export async function writeIdeas(work: Work): Promise<void> {
  if (work.head === work.base) {
    await step('Write the ideas').writeIdeas(work.next('ideas'), { head: work.head });
    const candidate = await snapshot(work, 'docs: offer ideas as tasks', 'complete');
    work.line.throwIfHalted();
    if (candidate.violations.length > 0) throw blockedByBoundary(work, candidate);
    await advance(work, candidate);
  }
  await ensureGreen(work);
}
