import prettyMs from 'pretty-ms';
import type { Base } from '../boundary/base.js';
import type { Denial } from '../domain/briefing.js';
import type { Project, ProjectCheck } from '../domain/evidence.js';
import { splitCommand } from '../project/split.js';
import { judge } from './judge.js';
import { type Outcome, passed } from './outcome.js';
import { withOwnHome } from './own-home.js';
import { lacksProgram } from './symptoms.js';
import { unreachedIn } from './unreached.js';

/** How the baseline runs commands in its checkout. */
export interface BaseRunner {
  files: Base;
  /** The user's, which no job may write to. */
  home: string;
  run(check: ProjectCheck, options?: { timeoutMs?: number }): Promise<Outcome>;
  /** Puts back the tracked files, and tells whether any had been changed. */
  restore(): Promise<boolean>;
}

interface Tried {
  check: ProjectCheck;
  outcome: Outcome;
}

export interface BaseChecks {
  /** With those that cannot judge a task here left to CI. */
  checks: ProjectCheck[];
  outcomes: Outcome[];
  /** The failed runs of those. */
  givenUp: Tried[];
}

/** One of CI's commands may take this long, and all of them twice as long, unless the project's own checks take longer. */
const CI_COMMAND_MS = 120_000;

/**
 * Runs the checks on the base. What the user has set stays, whatever it does. Of what was discovered, tests that fail
 * are tried in other ways, and a check that then fails without naming its tests is left to CI.
 */
export async function runBaseChecks(project: Project, runner: BaseRunner): Promise<BaseChecks> {
  const local = project.checks.filter(({ where }) => where !== 'ci');
  const left = project.checks.filter(({ where }) => where === 'ci');
  const tried: Tried[] = [];
  const givenUp: Tried[] = [];
  for (const check of local.filter(({ kind }) => kind !== 'ci')) {
    const first = { check, outcome: await runner.run(check) };
    const better = check.kind === 'tests' && !passed(first.outcome) ? await betterWay(first, runner) : undefined;
    tried.push(...(better ?? [first]).filter(({ check }) => !tried.some((each) => each.check.run === check.run)));
    if (!better || better.some((each) => each.check.run === check.run)) continue;
    // No setting is to be offered for what another way does without.
    const isCured = better.every((each) => each.check.kind !== 'tests' || passed(each.outcome));
    const denials = first.outcome.denials.filter((denial) => !(isCured && writesTo(runner.home, denial)));
    givenUp.push({ check, outcome: { ...first.outcome, denials } });
  }
  const ofCi = local.filter(({ kind, run }) => kind === 'ci' && !tried.some(({ check }) => check.run === run));
  const extra = await tryCiCommands(ofCi, tried, runner);
  tried.push(...extra.tried);

  const sound = new Set<Tried>();
  for (const each of tried) if (await canJudge(each.outcome, runner.files)) sound.add(each);
  const kept = tried.filter((each) => sound.has(each) || !isDispensable(each.check, project, [...sound]));
  const dropped = tried.filter((each) => !kept.includes(each));
  const stillLeft = left.filter(({ run }) => !kept.some(({ check }) => check.run === run));
  return {
    checks: [
      ...kept.map(({ check: { instead: _, ...check } }) => check),
      ...(await Promise.all(dropped.map(async ({ check, outcome }) => leftToCi(check, await whyItFails(outcome))))),
      ...extra.left,
      ...stillLeft,
    ],
    outcomes: kept.map(({ outcome }) => outcome),
    givenUp: [...givenUp, ...dropped],
  };
}

/** Whether a check would show a task's faults: it passes, or it names the tests that fail and runs all the others. */
async function canJudge(outcome: Outcome, files: Base): Promise<boolean> {
  if (passed(outcome)) return true;
  if (judge(outcome, [outcome]).result !== 'excused' || passes([outcome]) === 0) return false;
  return outcome.exitCode === 0 || (await unreachedIn(files, outcome.command)) === undefined;
}

const passes = (outcomes: Outcome[]): number =>
  outcomes.reduce((sum, { report }) => sum + (report?.counts.passed ?? 0), 0);

/** The first other way to run some failing tests that shows more: in separate steps, after a build, or as CI does. */
async function betterWay({ check, outcome }: Tried, runner: BaseRunner): Promise<Tried[] | undefined> {
  const judges = await canJudge(outcome, runner.files);
  const failed = outcome.report?.counts.failed ?? 0;
  // After a timeout, each other way would take as long. A few failures are the base's own, and no fault of the command.
  if (outcome.end !== 'exited' || (judges && failed < passes([outcome]) / 10)) return undefined;
  const steps = await splitCommand(runner.files, check.run);
  const inSteps = steps.length > 1 && !judges ? [steps] : [];
  const needsHome = outcome.denials.some((denial) => writesTo(runner.home, denial));
  const inOwnHome = needsHome ? [[check.run], ...inSteps].map((commands) => commands.map(withOwnHome)) : [];
  for (const commands of [...inOwnHome, ...inSteps, ...(check.instead ?? [])]) {
    const way: Tried[] = [];
    for (const run of commands) {
      const step = await runner.run({ ...check, run });
      const runsTests = step.report !== undefined || commands.length === 1;
      way.push({ check: { run, part: check.part, kind: runsTests ? 'tests' : 'linter' }, outcome: step });
    }
    const suites = way.filter((each) => each.check.kind === 'tests').map((each) => each.outcome);
    const allJudge = (await Promise.all(suites.map((each) => canJudge(each, runner.files)))).every(Boolean);
    const [now, before] = [passes(suites), passes([outcome])];
    if (suites.length > 0 && allJudge && (judges ? now > before : now >= before)) return way;
  }
  return undefined;
}

const writesTo = (folder: string, { call }: Denial): boolean => call.startsWith(`write ${folder}/`);

async function tryCiCommands(
  checks: ProjectCheck[],
  own: Tried[],
  runner: BaseRunner,
): Promise<{ tried: Tried[]; left: ProjectCheck[] }> {
  const timeoutMs = Math.max(
    CI_COMMAND_MS,
    own.reduce((sum, { outcome }) => sum + outcome.ms, 0),
  );
  const [tried, left]: [Tried[], ProjectCheck[]] = [[], []];
  if (checks.length > 0) await runner.restore();
  let spentMs = 0;
  for (const check of checks) {
    const isNeeded = mayBeOnlyTests(check, [...own, ...tried]);
    if (!isNeeded && spentMs > 2 * timeoutMs) {
      left.push(leftToCi(check, `CI's other commands take ${prettyMs(spentMs, { compact: true })} here already`));
      continue;
    }
    const outcome = await runner.run(check, isNeeded ? {} : { timeoutMs });
    spentMs += outcome.ms;
    const runsTests = outcome.report ? passes([outcome]) > 0 : isNeeded && passed(outcome);
    if ((await runner.restore()) && !runsTests) left.push(leftToCi(check, 'it rewrites files'));
    else tried.push({ check: runsTests ? { ...check, kind: 'tests' } : check, outcome });
  }
  return { tried, left };
}

/** Where discovery knows no way to run a part's tests, CI's is the only one. */
const mayBeOnlyTests = ({ run, part }: ProjectCheck, earlier: Tried[]): boolean =>
  /test|spec/.test(run) && !earlier.some(({ check }) => check.kind === 'tests' && (!part || check.part === part));

/** Whether the night is better off without a check that can judge nothing. */
function isDispensable({ kind, part }: ProjectCheck, { parts = [], hasCi = false }: Project, sound: Tried[]): boolean {
  const suites = sound.filter(({ check }) => check.kind === 'tests');
  const owner = parts.find(({ name }) => name === part);
  if (kind === 'ci') return true;
  if (kind === undefined || suites.length === 0) return false;
  if (kind === 'linter') return hasCi || owner?.folder !== '.';
  return !owner?.main || suites.some(({ check }) => check.part === part);
}

const leftToCi = ({ instead: _, ...check }: ProjectCheck, why: string): ProjectCheck => ({
  ...check,
  where: 'ci',
  why,
});

async function whyItFails(outcome: Outcome): Promise<string> {
  const { end, ms, denials } = outcome;
  if (end === 'timeout') return `it takes over ${prettyMs(ms, { compact: true })} here`;
  if (await lacksProgram(outcome)) return 'a program that it needs is not installed';
  return denials.length > 0 ? 'the sandbox refuses something that it needs' : 'it fails on the base here';
}
