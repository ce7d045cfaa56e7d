import { z } from 'zod';
import { openBase } from '../boundary/base.js';
import { matchFolders } from '../boundary/manifests.js';
import { caseless, foldersOf } from '../boundary/places.js';
import type { Baseline } from '../domain/evidence.js';
import { measuredBy, type ObjectiveMap, rounded } from '../domain/objective.js';
import { Refusal } from '../domain/refusal.js';
import { NIGHT_JOBS } from '../domain/task.js';
import { ok, type Verdict } from '../domain/verdict.js';
import { type Change, pathsOf } from '../git/diff.js';
import { snapshotOf } from '../git/overlay.js';
import type { Night } from '../night/night.js';
import { remembered } from '../project/once.js';
import { measureFiles } from './measure-files.js';
import { median, runMeasure } from './run-measure.js';
import { inTurn } from './turns.js';

const RUNS = { usual: 5, slow: 3 };
const SLOW_MS = 60_000;

const takenSchema = z.union([
  z.object({ values: z.array(z.number()) }),
  z.object({ failure: z.string(), output: z.string() }),
]);
type Taken = z.infer<typeof takenSchema>;

/** Takes the measure on the base until its noise is known, and puts the night's map into the record. */
export async function openObjective(night: Night): Promise<void> {
  const { profile, opening, store } = night;
  const [{ objective }, { source }] = [profile.settings, opening.tonight];
  if (!objective || source?.is !== 'objective' || store.record.objective) return;
  const { goal, measure, target, timing, files } = objective;
  const taken = await take(night, `${NIGHT_JOBS}measure`, source.foundation?.head ?? opening.origin.base.commit);
  if ('failure' in taken)
    throw new Refusal(
      `The measure \`${measure}\` ${taken.failure}. Its output:\n${taken.output || '(none)'}\n`,
      'Make it succeed on a clean checkout of the base, with the number as its last line.',
    );
  const { values } = taken;
  const [current, noise] = [median(values), rounded(Math.max(...values) - Math.min(...values))];
  const base = await openBase(profile, opening.origin.base.commit);
  const found = await measureFiles(base, measure, { listed: files, env: profile.settings.env });
  const fresh = { round: 0, forgiven: 0, stalledRounds: 0, levers: [], questions: [], traps: [], points: [] };
  const earlier = source.earlier ?? fresh;
  const map: ObjectiveMap = {
    ...earlier,
    ...{ goal, measure, target, current, noise },
    alone: timing ?? noise > 0,
    runs: timing || noise > 0 ? values.length : 1,
    ...found,
    state: 'chasing',
    points: [...earlier.points, { value: current, is: 'base', label: source.foundation?.branch ?? '' }],
  };
  const text = `The measure gives ${values.join(', ')} on the base. Its own files: ${measuredBy(map).join(', ') || 'none'}`;
  await store.add('objective', { type: 'night', set: { objective: map } }, { type: 'note', text });
}

/** For `doctor`: what the measure gives on the base, or a refusal. */
export async function probeMeasure(night: Night, baseline: Baseline): Promise<Verdict[]> {
  if (baseline.unusable) return [];
  await night.store.add('baseline', { type: 'setup', set: { baseline } });
  await openObjective(night);
  const map = night.store.record.objective;
  return map ? [ok(`The measure gives ${map.current} on the base, with a noise of ${map.noise}.`)] : [];
}

/** The number at a commit, or why there is none. */
export async function readingAt(night: Night, id: string, commit: string): Promise<number | string> {
  const taken = await take(night, id, commit);
  return 'values' in taken ? median(taken.values) : `The measure ${taken.failure}: ${taken.output.slice(-200)}`;
}

async function take(night: Night, id: string, commit: string): Promise<Taken> {
  const { profile, store, opening, redactor } = night;
  const { objective: map, setup } = store.record;
  // The record's copy is redacted, but a follow-up has none of the flags that its night was started with.
  const given = profile.settings.objective?.measure;
  const measure = map && map.measure !== redactor.text(given ?? '') ? map.measure : given;
  const on = await snapshotOf(profile, commit);
  const project = opening.record.log ? (await night.planned()).project : await night.inForce(opening.project);
  if (!setup.baseline || !measure) throw new Error('The baseline has not run.');
  const gate = { profile, id, project, baseline: setup.baseline, recorded: () => [] };
  const repeat = async (): Promise<Taken> => {
    const values: number[] = [];
    for (let runs = map?.runs ?? RUNS.usual; values.length < runs; ) {
      const run = await runMeasure(gate, measure, on, values.length + 1);
      if ('failure' in run) return run;
      if (values.push(run.value) === 1 && !map && run.ms > SLOW_MS) runs = RUNS.slow;
    }
    return { values };
  };
  return remembered(profile, `measure-${on.tree}`, takenSchema, () => inTurn(night, id, 'alone', repeat));
}

export function changesToMeasure(
  changes: Change[],
  { files, fixtures = [] }: Pick<ObjectiveMap, 'files' | 'fixtures'>,
): string[] {
  const isFreed = matchFolders(files.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : [])));
  const [isOwn, isFixture] = [matcherOf(files), matcherOf(fixtures)];
  const existing = new Set(changes.flatMap(({ before }) => before?.path ?? []));
  return pathsOf(changes).filter((path) => !isFreed(path) && (isOwn(path) || (existing.has(path) && isFixture(path))));
}

/** An entry is a glob, or a plain name that may well hold a glob's characters. */
function matcherOf(entries: string[]): (path: string) => boolean {
  const wanted = entries.filter((entry) => !entry.startsWith('!'));
  const matches = matchFolders(wanted.filter((entry) => /[*?[{]|^\.?\//.test(entry)));
  const names = new Set(wanted.map((entry) => caseless(entry.replace(/\/$/, ''))));
  return (path) => matches(path) || [path, ...foldersOf(path)].some((step) => names.has(caseless(step)));
}
