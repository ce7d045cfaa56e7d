import type { TaskStatus } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { type IssueState, markIssue } from '../github/mark-issue.js';
import { renderParkedComment } from '../report/pull.js';
import type { Night } from './nights.js';

/** Shows a task's state on its issue, if that is a labelled one. A refusal is only noted. */
export async function markTasksIssue(night: Night, number: number, status: TaskStatus): Promise<void> {
  const { github, store, redactor, opening } = night;
  const { issue, blockedBy } = night.task(number);
  const assignedOnly = opening.tonight.items.some((item) => item.issue === issue && item.parked === undefined);
  if (!github || issue === undefined || assignedOnly) return;
  const parked = status === 'blocked' && blockedBy !== 'parent';
  const state: IssueState = parked
    ? { is: 'parked', comment: redactor.published(renderParkedComment(store.record, number)) }
    : { is: status === 'running' ? 'working' : 'released' };
  try {
    await markIssue(github, issue, state);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    store.mention(`issue${issue}:${status}`, {
      type: 'note',
      task: number,
      text: `Its issue could not be labelled: ${error.message}`,
    });
  }
}
