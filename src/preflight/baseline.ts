import prettyMs from 'pretty-ms';
import type { CheckRun } from '../domain/evidence.js';
import type { NightRecord } from '../domain/record.js';
import { ok, refuse, type Verdict, warn } from '../domain/verdict.js';

/** The baseline as lines of `doctor`. */
export function baselineVerdicts({ project, baseline }: NightRecord['setup']): Verdict[] {
  const verdicts = (baseline?.runs ?? []).map(verdictOf);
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
  return baseline?.unusable ? [...verdicts, refuse(baseline.unusable.text, baseline.unusable.repair)] : verdicts;
}

function verdictOf({ command, result, ms, failures }: CheckRun): Verdict {
  if (result === 'green') return ok(`\`${command}\` passes on the base, in ${prettyMs(ms)}.`);
  if (result === 'flaky') return warn(`\`${command}\` failed on the base, and then passed: it is flaky.`);
  return warn(`\`${command}\` fails on the base${failures.length > 0 ? `: ${failures.join('; ')}` : '.'}`);
}
