import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { withoutSecrets } from '../backlog/found.js';
import { earlierSuggestions } from '../backlog/ideas.js';
import { type Answer, answerSchemas } from '../domain/answers.js';
import type { NightEvent } from '../domain/events.js';
import { localChecks, type Project } from '../domain/evidence.js';
import { leave } from '../domain/item.js';
import { isRejection } from '../domain/outage.js';
import { applyPlan, forPlanner, type Plan, type PlannedTask } from '../domain/plan.js';
import { isUnchanged, tasksAhead } from '../domain/plan-ahead.js';
import { hasQuestions } from '../domain/questions.js';
import { messageOf } from '../domain/refusal.js';
import { newTask, plannedEvents, stateOf } from '../domain/roster.js';
import { CHANGED_BY_PLAN, NIGHT_JOBS } from '../domain/task.js';
import type { TaskState } from '../domain/task-graph.js';
import { readNote } from '../home/note.js';
import { placesOf } from '../home/running-nights.js';
import { offerJobs, withdrawJobs } from '../night/adopt.js';
import { runInCopy } from '../night/copy.js';
import { markTasksIssue } from '../night/issues.js';
import { type Assignment, type Night, plannedFile, plannedSchema } from '../night/night.js';
import { isCalledOff, nightsEnd, pauseUntil } from '../night/pause.js';
import { probeForge } from '../preflight/forge.js';
import { saveOpening } from '../preflight/opening.js';
import { gatherTonight, hasWork } from '../preflight/tonight.js';
import { remembered } from '../project/once.js';
import { withPlannersCommands } from '../project/planners-commands.js';
import { readRecords } from '../record/store.js';
import { dropDraft } from './draft.js';

const repliedSchema = z.object({ answer: answerSchemas.plan.optional(), failure: z.string().optional() });
type Replied = z.infer<typeof repliedSchema>;

/** Runs the planner. After an upgrade, the tasks that had started ahead keep their agents, unless its answer changes them. */
export async function askPlanner(night: Night, { upgraded }: { upgraded: boolean }): Promise<void> {
  if (night.store.record.planned) return;
  if (upgraded) await offerRunningJobs(night);
  await plannersReply(night);
  if (upgraded) await putBackChanged(night);
}

/** After an upgrade, a task that started ahead has no workflow that the night could recall. */
async function putBackChanged(night: Night): Promise<void> {
  const { profile, store } = night;
  const started = store.record.tasks.filter(({ status }) => status === 'running').map(({ number }) => number);
  for (const task of started.length > 0 ? await changedByPlan(night, started) : []) {
    const id = `upgrade-recall${task}.${night.task(task).runs}`;
    await withdrawJobs(profile, task);
    const noting = (what: string) => (error: unknown) =>
      store.mention(`${id}.${what}`, { type: 'note', task, text: `${what}: ${messageOf(error)}` });
    await dropDraft(night, { id, number: task }).catch(noting('Its draft is kept'));
    await markTasksIssue(night, task, 'stopped').catch(noting('Its issue is still marked'));
    await store.add(
      `${id}.back`,
      { type: 'note', task, text: `Put back: ${CHANGED_BY_PLAN}` },
      { type: 'task', task, set: { step: null } },
      { type: 'reopened', task },
    );
  }
}

/** Writes the tasks that need no plan into the record, while the planner works. */
export async function planAhead(night: Night): Promise<TaskState[]> {
  const { opening, store } = night;
  const ahead = store.record.planned ? [] : aheadTonight(night);
  if (ahead.length === 0) return [];
  const assignments = Object.fromEntries(ahead.map((task) => [task.number, { ...task, foundations: [] }]));
  await night.savePlanned({ project: opening.project, assignments });
  await store.add('plan-ahead', { type: 'added', tasks: ahead.map((task, order) => newTask({ ...task, order })) });
  return ahead.map(({ number }) => stateOf(store.record, night.task(number), true));
}

/** Those of the tasks that started ahead which the planner's answer makes into something else. */
export async function changedByPlan(night: Night, started: number[]): Promise<number[]> {
  const { made, project } = await makePlan(night);
  // Their worktrees lack the planner's setup.
  if (!isDeepStrictEqual(project.setup, night.opening.project.setup)) return started;
  const unchanged = aheadTonight(night).filter((task) => isUnchanged(task, made));
  return started.filter((number) => !unchanged.some((task) => task.number === number));
}

function aheadTonight({ profile, opening: { tonight } }: Night): PlannedTask[] {
  const { items, resumed, foundations, unread } = tonight;
  // Until the forge has answered, any item may have been done already.
  if (unread) return [];
  const hasPast = (number: number): boolean => number in resumed || (foundations[number] ?? []).length > 0;
  return tasksAhead(items, profile.settings.limits.tasks, hasPast);
}

/** Asks the planner, checks its answer, and writes the night's tasks into the record. */
export async function plan(night: Night): Promise<{ tasks: TaskState[]; newCommands: boolean; rounds: boolean }> {
  const { profile, opening, store } = night;
  const { made, project, notes, failure } = await makePlan(night);
  const { items, carried, resumed, foundations, left } = opening.tonight;

  const assignments: Record<number, Assignment> = {};
  for (const { task, body } of carried) assignments[task.number] = { ...task, body, foundations: [] };
  for (const task of made.tasks) {
    assignments[task.number] = {
      ...task,
      instruction: resumed[task.number]?.instruction,
      foundations: foundations[task.number] ?? [],
    };
  }
  await night.savePlanned({ project, assignments });

  await store.add(
    'plan',
    ...(failure
      ? [{ type: 'note' as const, text: `The planner gave no answer, so explicit tasks run in file order: ${failure}` }]
      : []),
    ...plannedEvents({ ...made, left: [...left, ...made.left] }, { carried, resumed }),
    ...(items.length > 0 ? noteOnPublishing(night) : []),
    ...notes.map((text) => ({ type: 'note' as const, text })),
    // Otherwise the baseline, which may have ended already, says what is checked.
    ...(project === opening.project ? [] : [{ type: 'setup' as const, set: { project } }]),
    ...(opening.tonight.needsYou ?? []).map((text) => ({ type: 'needsYou' as const, text })),
    ...(hasWork(opening.tonight) ? [] : await suggestedBefore(night)),
  );
  // The terminal that asks the questions learns of them from the files.
  if (hasQuestions(store.record)) await store.flush();
  const reviewerIsBack = !(await night.ledger.outageOf(profile.settings.agents.reviewer));
  const tasks = store.record.tasks.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0));
  return {
    tasks: tasks.map((task) => stateOf(store.record, task, reviewerIsBack)),
    newCommands: project !== opening.project,
    rounds: opening.tonight.source !== undefined,
  };
}

async function makePlan(night: Night): Promise<{ made: Plan; project: Project; notes: string[]; failure?: string }> {
  const { profile, opening } = night;
  const { answer, failure } = await plannersReply(night);
  const made = applyPlan(opening.tonight.items, answer && withSafeTitles(night, answer), {
    maxTasks: profile.settings.limits.tasks,
    nextNumber: opening.tonight.nextNumber,
  });
  return {
    made,
    failure,
    ...(await withPlannersCommands(profile, opening.project, opening.origin.base.commit, answer)),
  };
}

/** Every step of the opening sees the same reply, also where there was no answer. */
const plannersReply = (night: Night): Promise<Replied> =>
  remembered(night.profile, `${ID}.reply`, repliedSchema, async () => {
    const { opening, store } = night;
    await store.add('opened');
    if (opening.tonight.unread && opening.record.log) await awaitForge(night);
    return opening.tonight.items.length > 0 ? runPlanner(night) : {};
  });

async function offerRunningJobs({ profile, store }: Night): Promise<void> {
  for (const { number, step, settled } of store.record.tasks) if (step && !settled) await offerJobs(profile, number);
}

async function runPlanner(night: Night): Promise<Replied> {
  const { profile, opening } = night;
  const { settings } = profile;
  const briefing = {
    step: 'plan' as const,
    tasks: forPlanner(opening.tonight.items, settings.limits.tasks, opening.tonight.resumed),
    setup: opening.project.setup,
    prepare: opening.project.prepare,
    checks: localChecks(opening.project).map(({ run }) => run),
    allowed: settings.boundary.allow,
  };
  const ask = (id: string) =>
    runInCopy(night, opening.origin.base.commit, { id, agent: settings.agents.planner, briefing });
  const first = await ask(ID);
  const { run, limit } = first.run?.end === 'failed' && isRejection(first.run.cause) ? await ask(`${ID}.again`) : first;
  if (run?.end === 'answered') return { answer: run.answer };
  return { failure: run?.end === 'unavailable' ? run.outage.message : (run?.message ?? limit?.text) };
}

/** An empty night invents nothing, but shows what earlier ones thought of. */
const suggestedBefore = async ({ profile }: Night): Promise<NightEvent[]> =>
  earlierSuggestions(await readRecords(profile))
    .slice(0, 50)
    .map((text) => ({ type: 'suggestion', text }));

const withSafeTitles = ({ redactor }: Night, answer: Answer<'plan'>): Answer<'plan'> => ({
  ...answer,
  tasks: answer.tasks?.map((task) => ({ ...task, split: task.split && withoutSecrets(redactor, task.split) })),
});

function noteOnPublishing({ opening: { origin, forge } }: Night): NightEvent[] {
  if (origin.push && forge) return [];
  const text = origin.push
    ? 'Branches are pushed without PRs; Setup says why. To open one on GitHub: `gh pr create --draft --head BRANCH`'
    : 'Branches stay local; Setup says why';
  return [{ type: 'note', text }];
}

const ID = `${NIGHT_JOBS}plan`;
const MAX_PAUSE_MS = 120_000;

/** Reads the backlog again until the forge answers. Until then, any item may have been done or turned down already. */
async function awaitForge({ profile, opening, store, forge }: Night): Promise<void> {
  const deadline = nightsEnd(opening);
  const { name, pull } = forge?.words ?? { name: 'the forge', pull: 'PR' };
  const { awayTracker: awaited } = opening.tonight;
  await store.add('await-github', {
    type: 'note',
    text: awaited
      ? `Waiting for ${awaited}, to read its tasks`
      : `Waiting for ${name}, to read the issues and earlier ${pull}s`,
  });
  for (let pause = 500; opening.tonight.unread && Date.now() < deadline && !isCalledOff(profile, ID); pause *= 2) {
    // Preflight may not have learnt whose token it is.
    const { forge: repo = opening.forge } = await probeForge(profile);
    opening.tonight = (await gatherTonight(profile, opening.origin, repo)).tonight;
    const retryAt = Math.min(Date.now() + Math.min(pause, MAX_PAUSE_MS), deadline);
    if (opening.tonight.unread) await pauseUntil(profile, ID, retryAt);
  }
  const { tonight } = opening;
  if (tonight.unread) {
    const { awayTracker } = tonight;
    const why = awayTracker ? `The night waited for ${awayTracker}` : `Its earlier ${pull}s could not be read`;
    const left = [...tonight.left, ...tonight.items.map((item) => leave(item, why))];
    opening.tonight = { ...tonight, unread: false, items: [], carried: [], source: undefined, left };
    const text = awayTracker
      ? `There was no answer from ${awayTracker}, so no task was started. Start again once there is.`
      : `${name} did not answer, so no task was started. Start again once it does, or with --no-push.`;
    await store.add('without-github', { type: 'needsYou', text });
  }
  await saveOpening(profile, opening);
}

/** The tasks of a record that is planned already: after an upgrade, or reopened for a follow-up. */
export async function resume(night: Night): Promise<{ tasks: TaskState[]; newCommands: boolean; rounds: boolean }> {
  const { profile, opening, store, ledger } = night;
  if (!existsSync(plannedFile(profile))) await planAsBefore(night);
  await store.add('opened');
  const tasks = store.record.tasks.filter(({ settled }) => !settled).sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
  await offerRunningJobs(night);
  const reviewerIsBack = !(await ledger.outageOf(profile.settings.agents.reviewer));
  return {
    tasks: tasks.map((task) => stateOf(store.record, task, reviewerIsBack)),
    newCommands: !isDeepStrictEqual((await night.plannedAsFound()).project, opening.project),
    rounds: opening.tonight.source !== undefined,
  };
}

/** Once the earlier night's folder is pruned, the backlog gives the texts again. */
async function planAsBefore(night: Night): Promise<void> {
  const { profile, opening, store } = night;
  const nightId = store.record.earlierIds?.at(-1) ?? '';
  const [place] = await placesOf(profile.home, nightId);
  const before = place && (await readNote(plannedFile(place), plannedSchema));
  const assignments = store.record.tasks.map(({ number, title, doneCheck, command }) => [
    number,
    before?.assignments[number] ?? { title, body: '', doneCheck, command, foundations: [] },
  ]);
  // The planner may have found the checks that neither the settings nor discovery name.
  const named = profile.settings.checks || localChecks(opening.project).length > 0;
  const project = named ? opening.project : (before?.project ?? opening.project);
  await night.savePlanned({ project, assignments: Object.fromEntries(assignments) });
}
