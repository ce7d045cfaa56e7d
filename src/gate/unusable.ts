import type { Baseline } from '../domain/evidence.js';
import type { Profile } from '../home/profile.js';
import { usefulOutput } from '../project/output.js';
import { howItEnded } from '../project/shell.js';
import { type Outcome, passed } from './outcome.js';

/** A base on which setup fails, or on which no check and no test passes, can tell nothing about any task. */
export async function whyUnusable(profile: Profile, outcomes: Outcome[]): Promise<Baseline['unusable']> {
  const red = outcomes.filter((outcome) => !passed(outcome));
  const checks = outcomes.filter(({ role }) => role === 'check');
  const hopeless = checks.length > 0 && !checks.some((check) => passed(check) || check.report?.counts.passed);
  const [first] = red;
  if (!first || (first.role !== 'setup' && !hopeless)) return undefined;
  const cause = first.role === 'setup' ? 'Setup failed' : 'No check and no test passes on the base';
  const output = (await usefulOutput(first.output)).slice(-3000);
  const key = first.role === 'check' ? 'checks' : first.role;
  const yaml = [...new Set(red.flatMap(({ denials }) => denials.flatMap(({ setting }) => setting ?? [])))].join('\n');
  return {
    text: `${cause}: \`${first.command}\` ${howItEnded(first)}.\n${output}`.trim(),
    repair:
      yaml && profile.settings.sandbox
        ? `The sandbox refused it something. To allow that, add to nightshift.yaml:\n${yaml}`
        : `Make it pass on the base, or set \`${key}\` in nightshift.yaml. To go on anyway, run: nightshift start --force`,
  };
}
