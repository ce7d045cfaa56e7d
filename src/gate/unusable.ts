import type { Denial } from '../domain/briefing.js';
import type { Baseline } from '../domain/evidence.js';
import { pointToDoctor } from '../jobs/allowances.js';
import { usefulOutput } from '../project/output.js';
import { howItEnded } from '../project/shell.js';
import { type Outcome, passed } from './outcome.js';

/** A base on which setup fails, or on which no check and no test passes, can tell nothing about any task. */
export async function whyUnusable(outcomes: Outcome[], denials: Denial[]): Promise<Baseline['unusable']> {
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
