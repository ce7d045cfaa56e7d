import type { z } from 'zod';
import type { Denial } from '../domain/briefing.js';
import { type Baseline, baselineSchema, localChecks, type Project } from '../domain/evidence.js';
import { checkOut } from '../git/checkout.js';
import { snapshotOf } from '../git/overlay.js';
import { digest } from '../home/digest.js';
import { baselineCheckout } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { pointToDoctor } from '../jobs/allowances.js';
import { baseBuildCaches } from '../jobs/policy/caches.js';
import { cargoTargets } from '../project/cargo-target.js';
import { copyInto, madePaths } from '../project/copy.js';
import { saveInstallSnapshot } from '../project/install-snapshot.js';
import { remove } from '../project/mirror.js';
import { once, remembered, shared } from '../project/once.js';
import { usefulOutput } from '../project/output.js';
import { sortUntracked } from '../project/outputs.js';
import { openPathDependencies } from '../project/path-dependencies.js';
import { findSeed, saveSeed } from '../project/seed.js';
import { howItEnded } from '../project/shell.js';
import { chooseToolchains } from '../project/toolchains/choose.js';
import { runGateCommand } from './command.js';
import { Ended } from './ended.js';
import { install } from './install.js';
import { judge, ranToEnd } from './judge.js';
import { type Outcome, outcomeSchema, passed } from './outcome.js';
import type { Bench } from './pool.js';
import { keepResult } from './results.js';

export interface BaselineRequest {
  id: string;
  project: Project;
  commit: string;
}

const measuredSchema = baselineSchema.extend({ denials: outcomeSchema.shape.denials });

/** A baseline, with what the sandbox refused its failed commands. */
export type Measured = z.infer<typeof measuredSchema>;

/** Runs setup, prepare and the checks on the base, and keeps what they made for worktrees and the gate to start from. */
export function runBaseline(profile: Profile, request: BaselineRequest): Promise<Measured> {
  const { id, commit } = request;
  const bench = benchOf(profile, id);
  return shared(profile, id, async () => {
    try {
      await openPathDependencies(profile, commit);
      await chooseToolchains(profile, commit);
      const baseline = await remembered(profile, id, measuredSchema, async () => {
        const outcomes = await measure(profile, request, bench);
        const denials = outcomes.flatMap((each) => (passed(each) ? [] : each.denials));
        const unusable = await whyUnusable(outcomes, denials);
        return { commit, runs: outcomes.map((each) => judge(each)), unusable, denials };
      });
      await remove(bench.dir);
      return baseline;
    } catch (error) {
      if (!(error instanceof Ended)) throw error;
      return {
        commit,
        runs: [],
        denials: [],
        unusable: { text: 'The baseline was stopped.', repair: 'Run: nightshift start' },
      };
    }
  });
}

const benchOf = (profile: Profile, id: string): Bench => ({
  id,
  dir: baselineCheckout(profile, id),
  // No task's and no gate's, since it may run beside them.
  slot: 0,
  buildCaches: baseBuildCaches(profile),
});

/** The baseline's setup, which runs once although the planner waits for it too. `key` is that of what it installed. */
export const setUpBase = (profile: Profile, { id, project, commit }: BaselineRequest): ReturnType<typeof install> =>
  shared(profile, `${id}.setup`, async () => {
    const bench = benchOf(profile, id);
    await once(profile, `${id}.out`, () =>
      checkOut(profile, bench.dir, commit).then(() => copyInto(profile, bench.dir)),
    );
    return install(profile, project, commit, bench);
  });

export const slowestCheckMs = ({ runs }: Baseline): number =>
  Math.max(0, ...runs.filter(({ role }) => role !== 'setup').map(({ ms }) => ms));

async function measure(profile: Profile, { id, project, commit }: BaselineRequest, bench: Bench): Promise<Outcome[]> {
  const checks = localChecks(project);
  if (project.setup.length + project.prepare.length + checks.length === 0) return [];
  const [{ tree }, { key, outcomes: ofSetup }] = await Promise.all([
    snapshotOf(profile, commit),
    setUpBase(profile, { id, project, commit }),
  ]);
  const outcomes = [...ofSetup];
  if (!outcomes.every(passed)) return outcomes;
  const run = async (role: Outcome['role'], at: number, command: string, exclusive?: boolean) => {
    const step = { role, command, exclusive, timeoutMs: profile.settings.limits.check, again: ranToEnd };
    const outcome = await runGateCommand(profile, bench, commit, `${role}${at + 1}`, step);
    await keepResult(profile, tree, outcome);
    outcomes.push(outcome);
  };
  const keep = async (layer: string, roots: string[]) => {
    if (roots.length === 0) return undefined;
    const key = digest(profile.nightId, id, commit, layer);
    await saveSeed(profile, { key, origin: bench.dir, roots });
    return key;
  };
  for (const [at, command] of project.prepare.entries()) await run('prepare', at, command);
  const prepared = await keep('prepared', project.prepare.length > 0 ? await madePaths(profile, bench.dir) : []);
  for (const [at, check] of checks.entries()) await run('check', at, check.run, check.exclusive);
  // Of all that the checks write, only a compiler's cache is kept.
  const targets = await cargoTargets(profile, bench.dir);
  const built = await keep('built', targets);
  const traces = (key && (await findSeed(profile, key))?.traces) || [];
  const bySetup = new Set(traces.flatMap(({ outputs }) => outputs));
  const leftovers = (await sortUntracked(bench.dir, targets)).outputs.filter((path) => !bySetup.has(path));
  const keys = [key, prepared, built].filter((each) => each !== undefined);
  const builders = [...project.setup.filter((_, at) => traces[at]?.read.length), ...project.prepare];
  await saveInstallSnapshot(profile, {
    commit,
    keys,
    built: Boolean(prepared ?? built),
    prepared,
    builders,
    targets,
    leftovers,
  });
  return outcomes;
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
