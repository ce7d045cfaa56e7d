import type { LineUp, Rehearsal } from '../domain/rehearsal.js';
import { NIGHT_JOBS } from '../domain/task.js';
import { rehearse as mergeAndCheck } from '../gate/rehearse.js';
import { refreshBase } from './base.js';
import type { Night } from './night.js';
import { fetchShared } from './shared.js';

/** Merges the line-up onto the default branch as it is now, and checks the whole. */
export async function rehearse(night: Night, key: string, tasks: LineUp): Promise<Omit<Rehearsal, 'key'>> {
  const { profile, store } = night;
  const [base, { project }] = await Promise.all([refreshBase(night), night.planned()]);
  await fetchShared(
    night,
    tasks.map(({ head }) => head),
  );
  const { baseline } = store.record.setup;
  if (!baseline) return { base, result: 'unchecked' };
  const id = `${NIGHT_JOBS}rehearsal`;
  const shown = await mergeAndCheck(profile, { id, project, baseline, base, tasks, squashed: night.squashed() });
  const text =
    shown.result === 'trouble'
      ? `task ${shown.trouble.task} does not fit with ${shown.trouble.with === 'base' ? 'the default branch' : `task ${shown.trouble.with}`}. ${shown.trouble.detail}`
      : `${tasks.length === 1 ? '1 branch merges' : `${tasks.length} branches merge`}. ${shown.detail}`;
  store.mention(`rehearsal:${key}:${base}`, { type: 'note', text: `Rehearsal: ${text}` });
  if (shown.result !== 'trouble') return { base, result: shown.result, runs: shown.runs };
  const { output: _, ...trouble } = shown.trouble;
  return { base, result: 'red', trouble };
}
