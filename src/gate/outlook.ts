import { stringify } from 'yaml';
import type { Base } from '../boundary/base.js';
import { localChecks, type Outlook, type Project, type ProjectCheck, untestedParts } from '../domain/evidence.js';
import { splitCommand } from '../project/split.js';
import { judge, noTestPasses } from './judge.js';
import { type Outcome, passed } from './outcome.js';
import { runsTests } from './trial.js';
import { unreachedIn } from './unreached.js';

const UNVERIFIED = "Tonight's tasks will be unverified";
const MAKE_IT_PASS = 'Make it pass on the base, or set `checks` in nightshift.yaml to commands that do.';
const ADD_CHECKS = 'Add `checks: [your test command]` to nightshift.yaml.';

/** The best evidence that a task can get, by the rules that the gate will judge it by. */
export async function outlookOf(project: Project, outcomes: Outcome[], files: Base): Promise<Outlook> {
  const checks = localChecks(project);
  if (checks.length === 0) {
    const text = `${UNVERIFIED}: ${project.checks.length > 0 ? 'no check can run here' : 'no check was found'}.`;
    return { evidence: 'unverified', text, cure: ADD_CHECKS };
  }
  const faults = new Map<Outcome, { text: string; steps?: string[] }>();
  for (const outcome of outcomes.filter((each) => !passed(each))) {
    const { command, exitCode } = outcome;
    const isExcused = judge(outcome, [outcome]).result === 'excused';
    const rest = isExcused && exitCode !== 0 && (await unreachedIn(files, command));
    if (rest) {
      const text = `tests of \`${command}\` fail on the base, so it never gets to ${rest}`;
      faults.set(outcome, { text, steps: await splitCommand(files, command) });
    } else if (!isExcused) {
      const how = outcome.report?.names.failed.length ? 'stops before its last test' : 'names no test';
      faults.set(outcome, { text: `\`${command}\` fails on the base and ${how}` });
    }
  }
  const [first] = faults.values();
  if (first) {
    // A check that the sandbox refused something stays, since a setting may cure it.
    const mayBeCured = ({ role, denials }: Outcome): boolean =>
      role === 'check' && denials.some(({ setting }) => setting);
    const own = new Map([...faults].filter(([outcome]) => !mayBeCured(outcome)));
    const cure = own.size > 0 ? cureFor(checks, own) : { cure: cureFor(checks, faults).cure };
    return { evidence: 'unverified', text: `${UNVERIFIED}: ${first.text}.`, ...cure };
  }

  if (noTestPasses(outcomes))
    return { evidence: 'unverified', text: `${UNVERIFIED}: no test passes on the base.`, cure: MAKE_IT_PASS };

  const suites = outcomes.filter((outcome) =>
    checks.some((check) => check.run === outcome.command && runsTests(check, outcome)),
  );
  const untested = untestedParts(project);
  if (suites.length === 0 && untested[0]) {
    const text = `${UNVERIFIED}: no tests run here, and \`${untested[0].check.run}\` is left to CI.`;
    return { evidence: 'unverified', text, cure: ADD_CHECKS };
  }
  if (suites.length === 0)
    return {
      evidence: 'checked',
      text: "Tonight's tasks can be checked, and proven only by a done-check: no check runs tests.",
    };
  const count = suites.reduce((sum, { report }) => sum + (report?.counts.passed ?? 0), 0);
  const how = count > 0 ? `${count} ${count === 1 ? 'test passes' : 'tests pass'}` : `\`${suites[0]?.command}\` runs`;
  const gaps = untested.map(({ name }) => name);
  const but =
    gaps.length > 0 ? ` The tests of ${gaps.join(', ')} are left to CI, so changes there stay unverified.` : '';
  return { evidence: 'proven', text: `Tonight's tasks can be proven: ${how} on the base.${but}` };
}

/** The checks with each faulty one in its steps, or else left to CI, if any would remain. */
function cureFor(checks: ProjectCheck[], faults: Map<Outcome, { steps?: string[] }>): Pick<Outlook, 'cure' | 'checks'> {
  const broken = [...faults.keys()].find(({ role }) => role === 'prepare');
  if (broken) return { cure: 'Make it pass on the base, or set `prepare` in nightshift.yaml.' };
  const cured = checks.flatMap(({ run, exclusive }): ProjectCheck[] => {
    const fault = [...faults].find(([{ command }]) => command === run)?.[1];
    const steps = fault ? (fault.steps ?? []) : [run];
    return fault && steps.length < 2
      ? [{ run, where: 'ci' }]
      : steps.map((step) => ({ run: step, ...(exclusive !== undefined && { exclusive }) }));
  });
  const remaining = cured.filter(({ where }) => where !== 'ci');
  const hasTests = (all: ProjectCheck[]): boolean =>
    all.some(({ run }) => runsTests(checks.find((check) => check.run === run) ?? { run }));
  if (remaining.length === 0 || (hasTests(cured) && !hasTests(remaining))) return { cure: MAKE_IT_PASS };
  const brief = cured.map((check) => (Object.keys(check).length === 1 ? check.run : check));
  const line = stringify(brief, {
    collectionStyle: 'flow',
    flowCollectionPadding: false,
    lineWidth: 0,
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
  });
  return { cure: `Make it pass on the base, or put this in nightshift.yaml: checks: ${line.trim()}`, checks: brief };
}
