import { z } from 'zod';
import { type Baseline, localChecks, type Project, type ProjectCheck, slowestCheckMs } from '../domain/evidence.js';
import { refreshIndex } from '../git/checkout.js';
import { type Change, changesBetween } from '../git/diff.js';
import { type Snapshot, snapshotOf } from '../git/overlay.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { setupTimeout } from '../project/install.js';
import { loadBareInstallSnapshot } from '../project/install-snapshot.js';
import { once, remembered } from '../project/once.js';
import { planRerun, type Rerun, rerunSetup } from '../project/rerun.js';
import { type Build, type BuildInputs, findBuild, keepBuild, mayShareBuilds, plantBuild, wasTried } from './builds.js';
import { resetCaches } from './caches.js';
import { type GateCommand, restoreTracked, runGateCommand } from './command.js';
import { throwIfEnded } from './ended.js';
import { judge, newFailures } from './judge.js';
import { type Outcome, passed } from './outcome.js';
import { hasOwnHome, OWN_HOME } from './own-home.js';
import { type Bench, withBench } from './pool.js';
import { resetCheckout } from './reset.js';
import { keepResult, recallResult } from './results.js';
import { takeTurn } from './turns.js';

/** One call of the gate. */
export interface Gate {
  profile: Profile;
  id: string;
  project: Project;
  baseline: Baseline;
  /** A command's run in the baseline, with every test's result: one, or none. */
  recorded(command: string): Outcome[];
}

export async function openGate(
  profile: Profile,
  { id, project, baseline }: Omit<Gate, 'profile' | 'recorded'>,
): Promise<Gate> {
  const { tree } = await snapshotOf(profile, baseline.commit);
  const outcomes = await Promise.all(baseline.runs.map(({ command }) => recallResult(profile, tree, command)));
  const recorded = (command: string) =>
    outcomes.flatMap((each) => (each?.command === command ? [each] : [])).slice(0, 1);
  return { profile, id, project, baseline, recorded };
}

export interface Trial {
  /** Names its jobs. */
  name: string;
  on: Snapshot;
  role: Outcome['role'];
  commands: string[];
  again?: GateCommand['again'];
  /** It runs although it has run on that tree, and its results are not kept. */
  afresh?: boolean;
  /** For each of its commands, in place of the usual limit. */
  timeoutMs?: number;
}

const SLOW_MS = 60_000;

export const isSlow = ({ baseline }: Gate): boolean => slowestCheckMs(baseline) > SLOW_MS;

export const checkCommands = ({ project }: Gate): string[] => localChecks(project).map(({ run }) => run);

/** Whether a check runs tests. Of one that the user set, and that reported none, only its words can tell. */
export const runsTests = ({ run, kind }: ProjectCheck, outcome?: Outcome): boolean =>
  Boolean(outcome?.report) || (kind ? kind === 'tests' : /test|spec|verify/.test(run));

/** The checks that run tests. A linter that objects to a test proves nothing. */
export function testCommands(gate: Gate): string[] {
  const checks = localChecks(gate.project);
  const isSuite = (check: ProjectCheck): boolean => runsTests(check, gate.recorded(check.run)[0]);
  const last = checks.findLastIndex(isSuite);
  // A build that comes before them may be what they need.
  const isNeeded = ({ run, kind }: ProjectCheck, at: number): boolean => /\bbuild\b/.test(run) && (!kind || at < last);
  const mayRunTests = ({ run, kind }: ProjectCheck): boolean => !kind && !LINTS.test(run);
  return checks
    .filter((check, at) => (last < 0 ? mayRunTests(check) : isSuite(check) || isNeeded(check, at)))
    .map(({ run }) => run);
}

const MAX_TRIES = 6;
const MAX_WAVERING = 3;
const PATIENCE_MS = 15_000;

/**
 * A command that is red through the task gets a second run. Where only a few tests fail and runs are cheap it gets
 * more, since a flaky test may well fail twice.
 */
export function mayYetPass(gate: Gate, red: Outcome, tries: number): boolean {
  const recorded = gate.recorded(red.command);
  if (judge(red, recorded).result !== 'red') return false;
  const failures = newFailures(red, recorded).length;
  return tries === 1 || (tries < MAX_TRIES && failures > 0 && failures <= MAX_WAVERING && tries * red.ms < PATIENCE_MS);
}

const LINTS = /lint|type-?check|tsc|mypy|ruff|clippy|\bvet\b|fmt|format|pre-commit/;

/**
 * Runs commands in order on a clean checkout, after what must come before them, unless all have run on that tree.
 * It ends early at an install or a `prepare` step that breaks.
 */
export async function runTrial(gate: Gate, trial: Trial): Promise<Outcome[]> {
  if (trial.commands.length === 0) return [];
  const { profile, project } = gate;
  const steps = [
    ...project.prepare.map((command) => stepOf(gate, command, 'prepare', trial.again)),
    ...trial.commands
      .map((command) => stepOf(gate, command, trial.role, trial.again))
      .map((step) => ({ ...step, timeoutMs: trial.timeoutMs ?? step.timeoutMs })),
  ];
  const known = trial.afresh ? undefined : await recallAll(gate, trial.on.tree, steps);
  if (known) return known;
  const start = await startOf(gate, trial.on);
  // A repeated step must find its checkout as it left it, whatever was built meanwhile.
  const found = await findBuild(profile, start);
  const isBuilt = await remembered(profile, `${gate.id}.${trial.name}.built`, z.boolean(), async () => Boolean(found));
  const build = isBuilt ? found : undefined;
  if (!build) return inCheckout(gate, trial, start, (bench) => setUpAndRun(gate, trial, bench, start, steps));
  return inCheckout(gate, trial, { ...start, rerun: undefined }, async (bench) => {
    await once(profile, `${bench.id}.planted`, () => plantBuild(build, bench.dir));
    return [...build.outcomes, ...(await runSteps(gate, trial, bench, steps, project.prepare.length))];
  });
}

/**
 * Builds a tree that several checkouts will want, and gives that build. Absent where there is nothing to build, where
 * the build fails, and where each checkout must build for itself.
 */
export async function buildOnce(gate: Gate, name: string, on: Snapshot): Promise<Build | undefined> {
  const { profile, project, baseline } = gate;
  const isBroken = baseline.runs.some(({ role, result }) => role === 'prepare' && result === 'red');
  if (isBroken || !(await mayShareBuilds(profile))) return undefined;
  const start = await startOf(gate, on);
  if (!start.rerun && project.prepare.length === 0) return undefined;
  // Other package managers leave what they install in their caches, which a shared build does not hold.
  if (start.rerun?.installs && !project.setup.every((command) => /\b(p?npm|yarn|bun)\b/.test(command)))
    return undefined;
  const again = (red: Outcome, tries: number) => mayYetPass(gate, red, tries);
  const steps = project.prepare.map((command) => stepOf(gate, command, 'prepare', again));
  const trial = { name, on };
  const build = async (): Promise<Build | undefined> => {
    if (!(await wasTried(profile, start)))
      await inCheckout(gate, trial, start, (bench) =>
        keepBuild(profile, start, bench, () => setUpAndRun(gate, trial, bench, start, steps)),
      );
    return findBuild(profile, start);
  };
  return takeTurn(`${nightDir(profile)} ${on.tree}`, 'alone', build, () => throwIfEnded(profile, `${gate.id}.`));
}

/** What a checkout of a commit starts from. */
interface Start extends BuildInputs {
  changes: Change[];
  rerun?: Rerun;
}

async function startOf({ profile, project, baseline }: Gate, { commit, tree }: Snapshot): Promise<Start> {
  // A baseline that was moved to a newer commit has no snapshot of its own.
  const installed =
    (await loadBareInstallSnapshot(profile, baseline.commit)) ?? (await loadBareInstallSnapshot(profile));
  const changes = await changesBetween(profile, installed?.commit ?? baseline.commit, commit);
  return {
    project,
    tree,
    installed,
    changes,
    rerun: await planRerun(profile, project, { installed, commit, changes }),
  };
}

function inCheckout<T>(
  gate: Gate,
  { name, on }: Pick<Trial, 'name' | 'on'>,
  start: Start,
  action: (bench: Bench) => Promise<T>,
): Promise<T> {
  const { profile } = gate;
  const size = isSlow(gate) ? 2 : 2 * profile.settings.parallel;
  return withBench(profile, `${gate.id}.${name}`, size, async (lent) => {
    const bench = { ...lent, downloads: start.rerun && `${lent.dir}.downloads` };
    await once(profile, `${bench.id}.reset`, () =>
      Promise.all([resetCheckout(profile, bench.dir, on.commit, start), resetCaches(profile, bench)]),
    );
    return action(bench);
  });
}

async function setUpAndRun(
  gate: Gate,
  trial: Pick<Trial, 'on' | 'afresh'>,
  bench: Bench,
  { rerun }: Start,
  steps: GateCommand[],
): Promise<Outcome[]> {
  const outcomes = rerun ? await setUp(gate.profile, bench, trial.on.commit, rerun) : [];
  if (outcomes.some((outcome) => blocks(gate, outcome))) return outcomes;
  return [...outcomes, ...(await runSteps(gate, trial, bench, steps))];
}

/** Leaves out the first `skipped`. */
async function runSteps(
  gate: Gate,
  { on, afresh }: Pick<Trial, 'on' | 'afresh'>,
  bench: Bench,
  steps: GateCommand[],
  skipped = 0,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const [at, step] of steps.slice(skipped).entries()) {
    const outcome = await runGateCommand(gate.profile, bench, on.commit, String(skipped + at + 1), step);
    if (!afresh) await keepResult(gate.profile, on.tree, outcome);
    outcomes.push(outcome);
    if (blocks(gate, outcome)) break;
  }
  return outcomes;
}

/** Gives the last run of each command that counts. */
async function setUp(profile: Profile, bench: Bench, commit: string, rerun: Rerun): Promise<Outcome[]> {
  const rounds: Map<string, Outcome>[] = [];
  await rerunSetup(profile, rerun, {
    id: bench.id,
    dir: bench.dir,
    async run(name, command, round) {
      const step = { ...command, role: 'setup', timeoutMs: setupTimeout(profile) } as const;
      const outcome = await runGateCommand(profile, bench, commit, name, step);
      rounds[round] = (rounds[round] ?? new Map()).set(outcome.command, outcome);
      return passed(outcome);
    },
  });
  await once(profile, `${bench.id}.set-up`, async () => {
    // A source that was only redated would be written again, and then be newer than what was built from it.
    await refreshIndex(profile, bench.dir);
    await restoreTracked(profile, bench.dir, commit);
  });
  return [...(rounds.at(-1)?.values() ?? [])];
}

function stepOf(gate: Gate, command: string, role: Outcome['role'], again: GateCommand['again']): GateCommand {
  const { profile, project, baseline } = gate;
  const check = project.checks.find(({ run }) => run === command);
  const ms = baseline.runs.find((run) => run.command === command)?.ms ?? slowestCheckMs(baseline);
  // A done-check may well use what an exclusive check does.
  const peers = check ? [check] : role === 'prepare' ? [] : project.checks;
  const exclusive = peers.some((each) => each.exclusive) || (ms > SLOW_MS && check?.exclusive !== false);
  // A command that the baseline did not run is most likely some of its tests.
  const like = check || role === 'prepare' ? [command] : testCommands(gate);
  const needsHome = !hasOwnHome(command) && like.length > 0 && like.every(hasOwnHome);
  const cores = Math.max(0, ...like.flatMap(gate.recorded).map(coresOf));
  const timeoutMs = Math.max(profile.settings.limits.check, 3 * ms);
  return { command, role, again, exclusive, cores, timeoutMs, prelude: needsHome ? OWN_HOME : undefined };
}

/** A shorter run is over before it could crowd others. */
const BRIEF_MS = 2000;

const coresOf = ({ ms, cpuMs = 0 }: Outcome): number => (ms < BRIEF_MS ? 0 : cpuMs / ms);

// Where the base's own step is red, the checks still get their say, as they did in the baseline.
export const blocks = (gate: Gate, outcome: Outcome): boolean =>
  (outcome.role === 'setup' || outcome.role === 'prepare') && !passed(outcome) && !failsOnBase(gate, outcome.command);

/** A reused baseline says that it passes, where tonight's own run on the base may not. */
const failsOnBase = ({ baseline, recorded }: Gate, command: string): boolean =>
  baseline.runs.some((run) => run.command === command && run.result === 'red') || !recorded(command).every(passed);

async function recallAll(gate: Gate, tree: string, steps: GateCommand[]): Promise<Outcome[] | undefined> {
  const outcomes: Outcome[] = [];
  for (const { command, role, again } of steps) {
    const known = await recallResult(gate.profile, tree, command);
    if (!known || (!passed(known) && !known.failedFirst && again?.(known, 1))) return undefined;
    outcomes.push({ ...known, role });
    if (blocks(gate, known)) break;
  }
  return outcomes;
}
