import { CancellationScope, condition, continueAsNew, TemporalFailure, workflowInfo } from '@temporalio/workflow';
import { Shift } from '../domain/shift.js';
import { newShift, type ShiftState } from '../domain/shift-state.js';
import { NIGHT_JOBS, type NightRef, type Rules } from '../domain/task.js';
import { together } from './candidate.js';
import { Crew } from './crew.js';
import { Inbox } from './inbox.js';
import { Journal } from './journal.js';
import { causeOf, step } from './steps.js';

export interface NightInput {
  night: NightRef;
  rules: Rules;
  /** With an empty backlog there is only the log to write. */
  hasWork: boolean;
  /** Its tasks get PRs, whose CI is to be watched. */
  hasPulls: boolean;
  /** When the planner's limit resets, if no task could run before then either. */
  planAt?: number;
  /** What a finished night is reopened for. */
  requests?: { id: string; request: unknown }[];
  /** Set when the night continues as new. */
  state?: ShiftState;
}

/** One run over one repository's backlog. */
export async function night(input: NightInput): Promise<void> {
  const journal = new Journal(input.night);
  const inbox = new Inbox(input.night.nightId);
  if (!input.state) inbox.letters.push(...(input.requests ?? []).map((each) => ({ is: 'request' as const, ...each })));
  await CancellationScope.nonCancellable(async () => {
    const state = input.state ?? (await plan(input, inbox, journal));
    const crew = new Crew(input, new Shift(state, input.rules), inbox, journal);
    while (crew.act() !== 'over') {
      if (workflowInfo().continueAsNewSuggested && (await crew.quiet()))
        await continueAsNew<typeof night>({ ...input, state });
      await crew.nextChange();
    }
    crew.leaveErrands();
    await crew.quiet();
    await step('Close the night').closeNight(input.night, crew.closing());
  });
}

/** Plans the tasks while setup and the baseline run. A night that cannot go on gets a limit instead. */
async function plan(
  { night, rules, hasWork, requests, planAt = 0 }: NightInput,
  inbox: Inbox,
  journal: Journal,
): Promise<ShiftState> {
  const state = newShift(Date.now());
  let planned = false;
  const stopped = condition(() => planned || inbox.holdsStop()).then(async () => {
    if (!planned) await step('End its processes').endJobs(night, NIGHT_JOBS);
  });
  try {
    const planning = awaitPlanner(planAt < rules.endsAt ? planAt : 0, inbox, journal)
      .then(() => step('Plan').plan(night))
      .then((plan) => {
        Object.assign(state, {
          cards: plan.cards,
          paused: 'paused' in plan && plan.paused,
          rounds: plan.rounds && !requests,
        });
        return plan.newCommands;
      });
    const [newCommands, first] = await together(
      planning,
      hasWork ? step('Setup and baseline').baseline(night, 1) : undefined,
    );
    const unusable = newCommands
      ? await step('Setup and baseline, as the planner found them').baseline(night, 2)
      : first;
    if (
      unusable &&
      !rules.force &&
      !inbox.holdsStop() &&
      (requests || state.rounds || state.cards.some(({ status }) => status === 'todo' || status === 'done'))
    ) {
      journal.add(
        { type: 'needsYou', text: `${unusable.text} ${unusable.repair}` },
        { type: 'night', set: { refusal: unusable } },
      );
      state.limit = { text: 'the baseline: the project does not work here', hard: true };
    } else if (state.rounds && !inbox.holdsStop()) {
      const { added, limit } = await step('First round').nextRound(night);
      state.cards.push(...added.filter(({ number }) => !state.cards.some((card) => card.number === number)));
      Object.assign(state, { rounds: added.length > 0, limit });
    }
  } catch (error) {
    if (!(error instanceof TemporalFailure)) throw error;
    const refusal = { text: `The night could not open: ${causeOf(error)}`, repair: 'Put that right and start again.' };
    journal.add({ type: 'needsYou', text: refusal.text }, { type: 'night', set: { refusal } });
    state.limit = { text: 'a failure while it opened', hard: true };
  }
  planned = true;
  await stopped;
  if (!state.limit) journal.add({ type: 'night', set: { underWay: true } });
  return state;
}

async function awaitPlanner(backAt: number, inbox: Inbox, journal: Journal): Promise<void> {
  if (backAt <= Date.now()) return;
  const text = `Waiting ${Math.ceil((backAt - Date.now()) / 60_000)} min for the planner's limit to reset`;
  journal.add({ type: 'note', text }, { type: 'night', set: { underWay: true } });
  await condition(() => inbox.holdsStop(), backAt - Date.now());
}
