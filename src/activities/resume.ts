import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { stateOf } from '../domain/roster.js';
import type { TaskState } from '../domain/task-graph.js';
import { readNote } from '../home/note.js';
import { placesOf } from '../home/running-nights.js';
import { offerJobs } from './adopt.js';
import { type Night, plannedFile, plannedSchema } from './night.js';

/** The tasks of a record that is planned already: after an upgrade, or reopened for a follow-up. */
export async function resume(night: Night): Promise<{ tasks: TaskState[]; newCommands: boolean; rounds: boolean }> {
  const { profile, opening, store, ledger } = night;
  if (!existsSync(plannedFile(profile))) await planAsBefore(night);
  await store.add('opened');
  const tasks = store.record.tasks.filter(({ settled }) => !settled).sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
  for (const { number, step } of tasks) if (step) await offerJobs(profile, number);
  const reviewerIsBack = !(await ledger.outageOf(profile.settings.agents.reviewer));
  return {
    tasks: tasks.map((task) => stateOf(store.record, task, reviewerIsBack)),
    newCommands: !isDeepStrictEqual((await night.planned()).project, opening.project),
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
  const named = profile.settings.checks || opening.project.checks.length > 0;
  const project = named ? opening.project : (before?.project ?? opening.project);
  await night.savePlanned({ project, assignments: Object.fromEntries(assignments) });
}
