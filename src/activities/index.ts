import { Context } from '@temporalio/activity';
import { type Client, WorkflowFailedError } from '@temporalio/client';
import type { EventBatch } from '../domain/events.js';
import type { NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import type { NightRef, TaskOutcome } from '../domain/task.js';
import { endJobs } from '../jobs/end.js';
import { askAgent } from './agent.js';
import { attempt } from './attempt.js';
import { baseline } from './baseline.js';
import { advance, snapshot } from './candidate.js';
import { closeNight, salvage } from './close.js';
import { mergeIn } from './merge.js';
import type { Night, Nights } from './nights.js';
import { plan } from './plan.js';
import { publish } from './publish.js';
import { verify } from './verify.js';
import { closeWork, openWork, type TaskStep } from './worktree.js';

export type { AgentOrder } from './agent.js';
export type { Candidate } from './candidate.js';
export type { TaskStep };
export type Activities = ReturnType<typeof createActivities>;

export function createActivities({ nights, client }: { nights: Nights; client: Client }) {
  const ofNight =
    <A extends unknown[], R>(action: (night: Night, ...args: A) => Promise<R>) =>
    async (ref: NightRef, ...args: A): Promise<R> => {
      const night = await nights.get(ref);
      return attempt(() => action(night, ...args), night.redactor);
    };
  const ofTask =
    <O, R>(action: (night: Night, step: TaskStep, order: O) => Promise<R>) =>
    (step: TaskStep, order: O): Promise<R> =>
      ofNight(action)(step.night, step, order);

  return {
    plan: ofNight(plan),
    baseline: ofNight(baseline),
    record: ofNight(({ store }, batch: EventBatch) => store.fold(batch)),
    endJobs: ofNight(({ profile }, prefix: string) => endJobs(profile, prefix)),
    awaitTask: ofNight((_, workflowId: string) => awaitTask(client, workflowId)),
    salvage: ofNight(salvage),
    closeNight: (ref: NightRef, set: Pick<NightRecord, 'status' | 'endedBy'>) =>
      attempt(() => closeNight(nights, ref, set)),
    openWork: ofTask(openWork),
    mergeIn: ofTask(mergeIn),
    askAgent: ofTask(askAgent),
    snapshot: ofTask(snapshot),
    verify: ofTask(verify),
    advance: ofTask(advance),
    publish: ofTask(publish),
    closeWork: ofTask(closeWork),
  };
}

async function awaitTask(client: Client, workflowId: string): Promise<TaskOutcome> {
  const { cancellationSignal } = Context.current();
  try {
    return await client.withAbortSignal(cancellationSignal, () => client.workflow.getHandle(workflowId).result());
  } catch (error) {
    throw error instanceof WorkflowFailedError ? new Refusal(error.message) : error;
  }
}
