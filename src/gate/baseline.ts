import { z } from 'zod';
import { openBase } from '../boundary/base.js';
import type { Denial } from '../domain/briefing.js';
import {
  type Baseline,
  baselineSchema,
  type CheckRun,
  localChecks,
  type ProjectCheck,
  projectSchema,
} from '../domain/evidence.js';
import { hasEdits } from '../git/checkout.js';
import { snapshotOf } from '../git/overlay.js';
import { digest } from '../home/digest.js';
import { userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { pointToDoctor } from '../jobs/allowances.js';
import { isWithin } from '../jobs/launch.js';
import { cargoTargets } from '../project/cargo-target.js';
import { madePaths } from '../project/copy.js';
import { type Footprint, footprintOf } from '../project/footprint.js';
import { saveInstallSnapshot } from '../project/install-snapshot.js';
import { remembered, shared } from '../project/once.js';
import { usefulOutput } from '../project/output.js';
import { sortUntracked } from '../project/outputs.js';
import { openPathDependencies } from '../project/path-dependencies.js';
import { findSeed, type Seed, saveSeed } from '../project/seed.js';
import { howItEnded } from '../project/shell.js';
import { ensureToolchains } from '../project/toolchains/choose.js';
import { runBaseChecks } from './base-checks.js';
import { baseRunOf } from './base-logs.js';
import { type BaselineRequest, baseBench, setUpBase } from './base-setup.js';
import { restoreTracked, runGateCommand } from './command.js';
import { Ended } from './ended.js';
import { rememberFlaky } from './flaky.js';
import { ranToEnd } from './judge.js';
import { keepBaseline, keyOf, type Measurement, reuseBaseline } from './kept-baseline.js';
import { type Outcome, outcomeSchema, passed } from './outcome.js';
import { outlookOf } from './outlook.js';
import { keepResult } from './results.js';

const measuredSchema = baselineSchema.extend({
  project: projectSchema,
  denials: outcomeSchema.shape.denials,
  /** Set where an earlier baseline was reused: when that ran. */
  measuredAt: z.string().optional(),
});

/** A baseline, with the project as it can be checked here, and what the sandbox refused its failed commands. */
export type Measured = z.infer<typeof measuredSchema>;

/** Runs setup, prepare and the checks on the base, and keeps what they made for worktrees and the gate to start from. */
export function runBaseline(profile: Profile, request: BaselineRequest): Promise<Measured> {
  const { id, commit, project } = request;
  // A night that goes on after an upgrade may have kept its baseline without the project.
  const stored = measuredSchema.extend({ project: projectSchema.default(project) });
  return shared(profile, id, async () => {
    try {
      await openPathDependencies(profile, commit);
      await ensureToolchains(profile, commit);
      const baseline = await remembered(profile, id, stored, async () =>
        describe(profile, commit, await reuseOrMeasure(profile, request)),
      );
      await remove(baseBench(profile, id).dir);
      return baseline;
    } catch (error) {
      if (!(error instanceof Ended)) throw error;
      return {
        commit,
        project,
        runs: [],
        denials: [],
        unusable: { text: 'The baseline was stopped.', repair: 'Run: nightshift start' },
      };
    }
  });
}

async function reuseOrMeasure(profile: Profile, request: BaselineRequest): Promise<Measurement> {
  await keyOf(profile, request);
  const reused = request.afresh ? null : await reuseBaseline(profile, request);
  if (reused) return reused;
  const measurement = await measure(profile, request);
  await keepBaseline(profile, request, measurement);
  return measurement;
}

async function describe(
  profile: Profile,
  commit: string,
  { project, outcomes, givenUp, measuredAt }: Measurement,
): Promise<Measured> {
  const failed = givenUp.map(({ outcome }) => outcome);
  // No setting is asked for on behalf of CI's other commands.
  const missed = givenUp.flatMap(({ check, outcome }) => (check?.kind === 'ci' ? [] : outcome));
  const denials = [...outcomes, ...missed].flatMap((each) => (passed(each) ? [] : each.denials));
  const unusable = await whyUnusable(outcomes, denials);
  const runsOf = (all: Outcome[]): Promise<CheckRun[]> => Promise.all(all.map((each) => baseRunOf(profile, each)));
  return {
    commit,
    project,
    runs: await runsOf(outcomes),
    givenUp: failed.length > 0 ? await runsOf(failed) : undefined,
    outlook: unusable ? undefined : await outlookOf(project, outcomes, await openBase(profile, commit)),
    unusable,
    denials,
    measuredAt,
  };
}

async function measure(profile: Profile, request: BaselineRequest): Promise<Measurement> {
  const { id, commit, project: found } = request;
  if (found.setup.length + found.prepare.length + localChecks(found).length === 0)
    return { project: found, outcomes: [], givenUp: [] };
  const [{ tree }, files, { project, key, ...setUp }] = await Promise.all([
    snapshotOf(profile, commit),
    openBase(profile, commit),
    setUpBase(profile, request),
  ]);
  const outcomes = [...setUp.outcomes];
  const unmade = setUp.givenUp.map((outcome) => ({ outcome }));
  if (!outcomes.every(passed)) return { project, outcomes, givenUp: unmade };
  const bench = baseBench(profile, id);
  const counts = { prepare: 0, check: 0, restore: 0 };
  const run = async (role: 'prepare' | 'check', check: ProjectCheck, timeoutMs = profile.settings.limits.check) => {
    const { run: command, exclusive, kind } = check;
    const again = (red: Outcome, tries: number): boolean =>
      tries === 1 && ranToEnd(red) && (kind !== 'ci' || red.report !== undefined);
    const step = { role, command, exclusive, timeoutMs, again };
    const outcome = await runGateCommand(profile, bench, commit, `${role}${++counts[role]}`, step);
    await keepResult(profile, tree, outcome);
    await rememberFlaky(profile, outcome.wavered ?? []);
    return outcome;
  };
  const restore = (): Promise<boolean> =>
    remembered(profile, `${id}.restored${++counts.restore}`, z.boolean(), async () => {
      const edited = await hasEdits(profile, bench.dir);
      if (edited) await restoreTracked(profile, bench.dir, commit);
      return edited;
    });
  const keep = async (layer: string, roots: string[]) => {
    if (roots.length === 0) return undefined;
    const key = digest(profile.nightId, id, commit, layer);
    await saveSeed(profile, { key, origin: bench.dir, roots });
    return key;
  };
  const installed = key ? await findSeed(profile, key) : undefined;
  const footprint = await footprintOf(
    profile,
    `${id}.prepare`,
    project.prepare.length > 0 ? [bench.dir] : [],
    async () => {
      for (const command of project.prepare) outcomes.push(await run('prepare', { run: command }));
    },
  );
  const made = project.prepare.length > 0 ? await madePaths(profile, bench.dir) : [];
  const prepared = await keep('prepared', notAsInstalled(made, installed, footprint?.[0]));
  const checked = await runBaseChecks(project, {
    files,
    home: userHome(profile.env),
    restore,
    run: (check, { timeoutMs } = {}) => run('check', check, timeoutMs),
  });
  // Of all that the checks write, only a compiler's cache is kept.
  const targets = await cargoTargets(profile, bench.dir);
  const built = await keep('built', targets);
  const traces = installed?.traces ?? [];
  const bySetup = new Set(traces.flatMap(({ outputs }) => outputs));
  const leftovers = (await sortUntracked(bench.dir, targets)).outputs.filter((path) => !bySetup.has(path));
  const keys = [key, prepared, built].filter((each) => each !== undefined);
  const builders = [...project.setup.filter((_, at) => traces[at]?.read.length), ...project.prepare];
  const snapshot = { commit, keys, built: made.length + targets.length > 0, prepared, builders, targets, leftovers };
  await saveInstallSnapshot(profile, snapshot);
  return {
    snapshot,
    installed: key,
    project: { ...project, checks: checked.checks },
    outcomes: [...outcomes, ...checked.outcomes],
    givenUp: [...unmade, ...checked.givenUp],
  };
}

/** Build tools keep these among the dependencies, and make them again when they are missing. */
const TOOL_CACHE = /(^|\/)(node_modules\/\.(cache|vite|vite-temp|tmp)|__pycache__)(\/|$)/;

/** Dependencies that `prepare` has left alone are not kept a second time. */
function notAsInstalled(roots: string[], installed?: Seed, footprint?: Footprint): string[] {
  if (!footprint) return roots;
  const touched = [...footprint.written, ...footprint.removed].filter((path) => !TOOL_CACHE.test(path));
  const isTouched = (root: string): boolean => touched.some((path) => isWithin(path, root) || isWithin(root, path));
  return roots.filter((root) => !installed?.roots.includes(root) || isTouched(root));
}

/** A base on which setup fails, or on which no check and no test passes, can tell nothing about any task. */
async function whyUnusable(outcomes: Outcome[], denials: Denial[]): Promise<Baseline['unusable']> {
  const red = outcomes.filter((outcome) => !passed(outcome));
  const checks = outcomes.filter(({ role }) => role === 'check');
  const hopeless = checks.length > 0 && !checks.some((check) => passed(check) || check.report?.counts.passed);
  const [first] = red;
  if (!first || (first.role !== 'setup' && !hopeless)) return undefined;
  const cause = first.role === 'setup' ? 'Setup failed' : 'No check and no test passes on the base';
  const output = (await usefulOutput(first.output)).slice(-3000);
  const key = first.role === 'check' ? 'checks' : first.role;
  const otherwise = `Make it pass on the base, or set \`${key}\` in nightshift.yaml.`;
  return {
    text: `${cause}: \`${first.command}\` ${howItEnded(first)}.\n${output}`.trim(),
    repair: `${denials.length > 0 ? pointToDoctor(denials) : otherwise} To go on anyway, run: nightshift start --force`,
  };
}
