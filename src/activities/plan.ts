import { join } from 'node:path';
import { withoutSecrets } from '../backlog/found.js';
import { earlierSuggestions } from '../backlog/ideas.js';
import type { Answer } from '../domain/answers.js';
import { localDecision } from '../domain/decisions.js';
import type { NightEvent } from '../domain/events.js';
import type { Project } from '../domain/evidence.js';
import { applyPlan, forPlanner } from '../domain/plan.js';
import { plannedEvents, stateOf } from '../domain/roster.js';
import { NIGHT_JOBS } from '../domain/task.js';
import type { TaskState } from '../domain/task-graph.js';
import { checkOut } from '../git/checkout.js';
import { repoDir } from '../home/paths.js';
import { readRecords } from '../home/records.js';
import { hasWork } from '../preflight/tonight.js';
import { awaitGitHub } from './await-github.js';
import type { Assignment, Night } from './night.js';

/** Asks the planner, checks its answer, and writes the night's tasks into the record. */
export async function plan(night: Night): Promise<{ tasks: TaskState[]; newCommands: boolean; rounds: boolean }> {
  const { profile, opening, store } = night;
  await store.add('opened');
  if (opening.tonight.unread && opening.record.log) await awaitGitHub(night);
  const { items, carried, resumed, foundations, nextNumber, left } = opening.tonight;
  const { answer, failure } = items.length > 0 ? await askPlanner(night) : {};
  const made = applyPlan(items, answer && withSafeTitles(night, answer), {
    maxTasks: profile.settings.limits.tasks,
    nextNumber,
  });
  const project = withPlannersCommands(night, answer);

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
    ...plannedEvents(
      { ...made, left: [...left, ...made.left] },
      { carried, resumed, night: items.length > 0 ? nightDecisions(night) : [] },
    ),
    { type: 'setup', set: { project } },
    ...(opening.tonight.needsYou ?? []).map((text) => ({ type: 'needsYou' as const, text })),
    ...(hasWork(opening.tonight) ? [] : await suggestedBefore(night)),
  );
  const reviewerIsBack = !(await night.ledger.outageOf(profile.settings.agents.reviewer));
  const tasks = store.record.tasks.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0));
  return {
    tasks: tasks.map((task) => stateOf(store.record, task, reviewerIsBack)),
    newCommands: project !== opening.project,
    rounds: opening.tonight.source !== undefined,
  };
}

/** Where the planner reads a commit. */
export async function plannersTree({ profile, opening }: Night, commit: string): Promise<string> {
  const cwd = join(repoDir(profile), opening.record.log ? 'planner' : 'planner-preview');
  await checkOut(profile, cwd, commit);
  return cwd;
}

async function askPlanner(night: Night): Promise<{ answer?: Answer<'plan'>; failure?: string }> {
  const { profile, opening, ledger } = night;
  const { settings } = profile;
  const cwd = await plannersTree(night, opening.origin.base.commit);
  const briefing = {
    step: 'plan' as const,
    tasks: forPlanner(opening.tonight.items, settings.limits.tasks),
    setup: opening.project.setup,
    checks: opening.project.checks.map(({ run }) => run),
    allowed: settings.boundary.allow,
  };
  const { run, limit } = await ledger.run({ id: `${NIGHT_JOBS}plan`, agent: settings.agents.planner, cwd, briefing });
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

/** The same object unless the planner adds to it: it may name only commands that nobody set or discovered. */
function withPlannersCommands(
  { profile: { settings }, opening: { project } }: Night,
  answer?: Answer<'plan'>,
): Project {
  const setup = settings.setup || project.setup.length > 0 ? [] : (answer?.setup ?? []);
  const checks = settings.checks || project.checks.length > 0 ? [] : (answer?.checks ?? []);
  if (setup.length + checks.length === 0) return project;
  return {
    ...project,
    setup: [...project.setup, ...setup],
    checks: [...project.checks, ...checks.map((run) => ({ run }))],
  };
}

function nightDecisions({ profile, opening: { origin, github } }: Night): NightEvent[] {
  if (origin.push && github) return [];
  const local = !profile.choices.push
    ? 'You started the night with --no-push.'
    : origin.remote
      ? 'Origin cannot be pushed to.'
      : 'The repository has no remote.';
  return [
    {
      type: 'decision',
      decision: localDecision(origin.push, origin.push ? 'There is no GitHub access; Setup says why.' : local),
    },
  ];
}
