import { ApplicationFailure } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { limitReached } from '../domain/budget.js';
import type { EventBatch } from '../domain/events.js';
import type { NightRecord } from '../domain/record.js';
import type { Limit, NightRef, TaskStep } from '../domain/task.js';
import { endJobsAndAdopted } from '../night/adopt.js';
import { wasRewritten } from '../night/base.js';
import { baseline } from '../night/baseline.js';
import { markTasksIssue } from '../night/issues.js';
import type { Night } from '../night/night.js';
import type { Nights } from '../night/nights.js';
import { isCalledOff } from '../night/pause.js';
import { assertStillOurs, awaitTask, terminate } from '../night/temporal.js';
import { inTurn, measureGain } from '../objective/index.js';
import { packTask, unpackTask } from '../remote/index.js';
import { askAgent } from './agent.js';
import { attempt } from './attempt.js';
import { advance, type SnapshotOrder, snapshot } from './candidate.js';
import { closeNight, salvage } from './close.js';
import { closeWork } from './close-work.js';
import { dropDraft, moveDraft } from './draft.js';
import { failIfRed, reproduce, stress, verify } from './gate.js';
import { writeIdeas } from './ideas.js';
import { mergeIn } from './merge.js';
import { moveOffWithdrawn } from './move.js';
import { openWork } from './open-work.js';
import { askPlanner, changedByPlan, plan, planAhead, resume } from './plan.js';
import { publish } from './publish.js';
import { askCi, reply } from './pull-requests.js';
import { push } from './push.js';
import { hasQuestionsToAsk, takeAnswers } from './questions.js';
import { refresh } from './refresh.js';
import { restoreWork } from './refused-work.js';
import { rehearse } from './rehearse.js';
import { takeRequest } from './request.js';
import { nextRound } from './round.js';
import { startScheduled } from './scheduled.js';
import { readSteering } from './steering.js';
import { findUsersWork } from './users-work.js';

export type { Candidate } from './candidate.js';
export type { Opened } from './open-work.js';
export type Activities = ReturnType<typeof createActivities> & { attend(): Promise<void> };

type TaskAction<O, R> = (night: Night, step: TaskStep, order: O) => Promise<R>;

interface Means {
  nights: Nights;
  client: Client;
  /** Where anyone can trigger a schedule, it starts a night only at its own time. */
  onlyWhenDue?: boolean;
}

export function createActivities({ nights, client, onlyWhenDue = false }: Means) {
  const ofNight =
    <A extends unknown[], R>(action: (night: Night, ...args: A) => Promise<R>) =>
    async (ref: NightRef, ...args: A): Promise<R> => {
      const night = await nights.get(ref).catch(giveUpIfGone);
      return attempt(client, () => action(night, ...args), night);
    };
  const ofTaskOutOfTurn =
    <O, R>(action: TaskAction<O, R>) =>
    (step: TaskStep, order: O): Promise<R> =>
      ofNight((night) => record(night, step.batches ?? []).then(() => action(night, step, order)))(step.night);
  const ofTask = <O, R>(action: TaskAction<O, R>) =>
    ofTaskOutOfTurn((night, step, order: O) => inTurn(night, step.id, 'any', () => action(night, step, order)));
  /** For a step during which the task's slot has no implementer. */
  const inHandover =
    <O, R>(action: TaskAction<O, R>): TaskAction<O, R> =>
    (night, step, order) =>
      step.slot === undefined ? action(night, step, order) : night.handovers.during(action(night, step, order));
  const afterHandovers =
    <O, R>(action: TaskAction<O, R>): TaskAction<O, R> =>
    async (night, step, order) => {
      if (step.slot === undefined) await night.handovers.giveWay(() => isCalledOff(night.profile, step.id));
      return action(night, step, order);
    };

  return {
    askPlanner: ofNight(askPlanner),
    planAhead: ofNight(planAhead),
    changedByPlan: ofNight(changedByPlan),
    plan: ofNight(async (night) => ({
      ...(await (night.store.record.planned ? resume(night) : plan(night))),
      asks: hasQuestionsToAsk(night),
    })),
    takeAnswers: ofNight(takeAnswers),
    baseline: ofNight(baseline),
    nextRound: ofNight(nextRound),
    record: ofNight(record),
    takeRequest: ofNight(takeRequest),
    readSteering: ofNight((night, runId: string) => readSteering(night, client, runId)),
    refresh: ofNight(refresh),
    rehearse: ofNight(rehearse),
    wasRewritten: ofNight(wasRewritten),
    askCi: ofNight(askCi),
    endJobs: ofNight(({ profile }, prefix: string) => endJobsAndAdopted(profile, prefix)),
    awaitTask: ofNight((_, workflowId: string) => awaitTask(client, workflowId)),
    terminateTask: ofNight((_, workflowId: string) => terminate(client, workflowId, 'Its worker is gone.')),
    salvage: ofNight(salvage),
    releaseIssue: ofNight((night, number: number) => markTasksIssue(night, number, 'stopped')),
    closeNight: (ref: NightRef, set: Pick<NightRecord, 'status' | 'endedBy'>) =>
      attempt(client, () => closeNight(nights, ref, set)),
    startScheduled: (id: string, dueAt: number) =>
      attempt(client, () => startScheduled(nights.home, id, dueAt, onlyWhenDue)),
    packTask: ofTask(packTask),
    unpackTask: ofTask(unpackTask),
    openWork: ofTask(inHandover(openWork)),
    restoreWork: ofTask(restoreWork),
    moveDraft: ofTask(moveDraft),
    dropDraft: ofTask(dropDraft),
    mergeIn: ofTask(mergeIn),
    moveOffWithdrawn: ofTask(moveOffWithdrawn),
    askAgent: ofTask(afterHandovers(askAgent)),
    snapshot: ofTask((night, step, order: SnapshotOrder) =>
      (hasTaskToStart(night) ? inHandover(snapshot) : snapshot)(night, step, order),
    ),
    verify: (step: TaskStep, order: Parameters<typeof verify>[2]) =>
      ofTask(afterHandovers(verify))(step, order).then(failIfRed),
    stress: ofTask(stress),
    reproduce: ofTask(reproduce),
    findUsersWork: ofTask(findUsersWork),
    advance: ofTask(advance),
    // It takes a turn of its own.
    measureGain: ofTaskOutOfTurn(measureGain),
    writeIdeas: ofTask(writeIdeas),
    push: ofTask(async (night, step, order: Parameters<typeof push>[2]) => {
      await assertStillOurs(client);
      return push(night, step, order);
    }),
    publish: ofTask(publish),
    reply: ofTask(reply),
    closeWork: ofTask(closeWork),
  };
}

const hasTaskToStart = ({ store }: Night): boolean => store.record.tasks.some(({ status }) => status === 'todo');

/** A night whose local files were deleted can never go on, and must not hold its lease for ever. */
function giveUpIfGone(error: NodeJS.ErrnoException): never {
  throw error.code === 'ENOENT' ? ApplicationFailure.nonRetryable("The night's local files are gone.") : error;
}

/** Gives the budget that is used up, if these events spent any of it. */
async function record({ profile, store }: Night, batches: EventBatch[]): Promise<Limit | undefined> {
  for (const batch of batches) await store.applyBatch(batch);
  const spent = batches.some(({ events }) => events.some(({ type }) => type === 'spent'));
  return spent ? limitReached(profile.settings, store.record) : undefined;
}
