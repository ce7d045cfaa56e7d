import prettyMs from 'pretty-ms';
import { stringify } from 'yaml';
import type { CheckRun, Project } from '../domain/evidence.js';
import { leftToCiLines } from '../domain/left-to-ci.js';
import { ok, refuse, type Verdict, warn } from '../domain/verdict.js';
import type { Measured } from '../gate/baseline.js';
import type { Profile } from '../home/profile.js';
import { refusedCalls, settingsFor } from '../jobs/allowances.js';
import { outlookLine, outputOf } from '../report/outlook.js';

export const PASTE = 'Put this in nightshift.yaml, in place of any keys of the same name:';

/** The baseline as lines of `doctor`. */
export function baselineVerdicts(profile: Profile, baseline: Measured): Verdict[] {
  const { runs, givenUp = [], project } = baseline;
  // A program that is not installed has nothing more to show.
  const shown = givenUp.filter(({ role, exitCode }) => role === 'setup' || exitCode !== 127);
  const unshown = project.checks.filter(({ run }) => !shown.some(({ command }) => command === run));
  const verdicts = [
    // A refusal shows the output itself.
    ...runs.map((run) => verdictOf(baseline.unusable ? { ...run, output: undefined } : run)),
    ...shown.map((run) => warn(`${givenUpLine(project, run)}\n${outputOf(run)}`)),
    ...leftToCiLines({ ...project, checks: unshown }).map((line) => ok(line)),
  ];
  const { unusable, denials } = baseline;
  const allowances = settingsFor(profile, denials);
  const block = allowances && allowances + (unusable ? '' : checksSetting(baseline));
  const paste = block && `${PASTE}\n${block.trimEnd()}`;
  if (unusable && !paste) return [...verdicts, refuse(unusable.text, unusable.repair)];
  if (unusable) return [...verdicts, refuse(`${unusable.text}\n${refusedCalls(denials)}`, paste)];
  return denials.length > 0 ? [...verdicts, warn(refusedCalls(denials), paste || undefined)] : verdicts;
}

/** The last line of `doctor`, unless the baseline is unusable. Only one verdict has a block: the sandbox's, if there is one. */
export function outlookVerdicts(profile: Profile, baseline: Measured): Verdict[] {
  const { outlook, denials } = baseline;
  if (!outlook) return [];
  if (outlook.evidence !== 'unverified') return [ok(outlook.text)];
  if (settingsFor(profile, denials)) return [warn(`${outlook.text} The settings below may cure that.`)];
  if (!outlook.checks) return [warn(outlookLine(outlook))];
  return [warn(outlook.text, `${PASTE}\n${checksSetting(baseline).trimEnd()}`)];
}

const checksSetting = ({ outlook }: Measured): string =>
  outlook?.checks ? stringify({ checks: outlook.checks }, { lineWidth: 0 }) : '';

function givenUpLine(project: Project, { command }: CheckRun): string {
  const [line] = leftToCiLines({ ...project, checks: project.checks.filter(({ run }) => run === command) });
  return line ?? `\`${command}\` fails on the base, so the night goes on in another way.`;
}

function verdictOf(run: CheckRun): Verdict {
  const { command, result, ms, failures } = run;
  if (result === 'green') return ok(`\`${command}\` passes on the base, in ${prettyMs(ms)}.`);
  if (result === 'flaky') return warn(`\`${command}\` failed on the base, and then passed: it is flaky.`);
  return warn(
    `\`${command}\` fails on the base${failures.length > 0 ? `: ${failures.join('; ')}` : '.'}\n${outputOf(run)}`,
  );
}
