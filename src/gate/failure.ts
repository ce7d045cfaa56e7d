import type { Denial } from '../domain/briefing.js';
import type { GateResult } from '../domain/evidence.js';
import { usefulOutput } from '../project/output.js';
import type { Checked, Red } from './checks.js';
import { type Outcome, passed } from './outcome.js';

const MOST_DENIALS = 5;

/** What the agent is told of the red runs, and what the sandbox refused them. */
export async function failureOf(reds: Red[], { outcomes, earlier }: Checked): Promise<GateResult['failure']> {
  const before = outcomes.flatMap(({ command }) => earlier(command));
  // A refusal that a passing run met too, such as a tool's call home, is not why this one is red.
  const refusals = ({ denials }: Outcome) => notMetBy([...before, ...outcomes].filter(passed), denials);
  const describe = async ({ outcome, symptom, failures }: Red) => {
    const refused = refusals(outcome).map(({ call }) => `The sandbox refused: ${call}`);
    const advice =
      refused.length > 0 ? ['If the task depends on that, answer `blocked`, and try no way around it.'] : [];
    return [symptom, await usefulOutput(outcome.output, failures), ...refused, ...advice].join('\n');
  };
  const [first] = reds;
  if (!first) return undefined;
  const ofChecks = reds.flatMap(({ outcome }) => (outcome.role === 'check' ? refusals(outcome) : []));
  return {
    symptom: first.symptom.replace(/\s+/g, ' '),
    output: (await Promise.all(reds.slice(0, 3).map(describe))).join('\n\n'),
    denials: reds.flatMap(({ outcome }) => refusals(outcome)).slice(0, MOST_DENIALS),
    newlyRefused: notMetBy(before, ofChecks).map(({ call }) => call),
  };
}

const notMetBy = (runs: Outcome[], denials: Denial[]): Denial[] =>
  denials
    .filter(({ call }) => !runs.some((run) => run.denials.some((met) => met.call === call)))
    .slice(0, MOST_DENIALS);
