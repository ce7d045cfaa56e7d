import prettyMs from 'pretty-ms';
import type { CheckRun, Project } from '../domain/evidence.js';
import { ok, refuse, type Verdict, warn } from '../domain/verdict.js';
import type { Measured } from '../gate/baseline.js';
import type { Profile } from '../home/profile.js';
import { refusedCalls, settingsFor } from '../jobs/allowances.js';

export const PASTE = 'Put this in nightshift.yaml, in place of any keys of the same name:';

/** The baseline as lines of `doctor`. */
export function baselineVerdicts(profile: Profile, project: Project, baseline: Measured): Verdict[] {
  const verdicts = baseline.runs.map((run) => muteWarning(run) ?? verdictOf(run));
  for (const { run, where } of project.checks)
    if (where === 'ci') verdicts.push(ok(`\`${run}\` is left to CI, and will be listed as not verified.`));
  if (project.checks.length === 0) {
    verdicts.push(
      warn(
        'No check was found, so work will be unverified unless the planner finds one.',
        'Add `checks: [your test command]` to nightshift.yaml.',
      ),
    );
  }
  const { unusable, denials } = baseline;
  const block = settingsFor(profile, denials);
  const paste = block && `${PASTE}\n${block.trimEnd()}`;
  if (unusable && !paste) return [...verdicts, refuse(unusable.text, unusable.repair)];
  if (unusable) return [...verdicts, refuse(`${unusable.text}\n${refusedCalls(denials)}`, paste)];
  return denials.length > 0 ? [...verdicts, warn(refusedCalls(denials), paste || undefined)] : verdicts;
}

/** A check that is red on the base and names no failing test can excuse nothing, which is worth knowing at bedtime. */
export function muteWarning({ command, role, result, failures }: CheckRun): Required<Verdict> | undefined {
  if (role !== 'check' || result !== 'red' || failures.length > 0) return undefined;
  return {
    verdict: 'warn',
    text: `\`${command}\` fails on the base and names no test, so tasks will be unverified while it does.`,
    repair: 'Make it pass, or list `checks` without it in nightshift.yaml.',
  };
}

function verdictOf({ command, result, ms, failures }: CheckRun): Verdict {
  if (result === 'green') return ok(`\`${command}\` passes on the base, in ${prettyMs(ms)}.`);
  if (result === 'flaky') return warn(`\`${command}\` failed on the base, and then passed: it is flaky.`);
  return warn(`\`${command}\` fails on the base${failures.length > 0 ? `: ${failures.join('; ')}` : '.'}`);
}
