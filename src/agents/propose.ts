import { measuredBy } from '../domain/objective.js';
import type { ProposeOrder } from '../domain/proposals.js';
import { fence, listed } from './fence.js';

const asLines = (entries: object[]): string | undefined =>
  fence(entries.map((each) => JSON.stringify(each)).join('\n'));

/** The values of `propose.md`. */
export function proposeValues(order: ProposeOrder): Record<string, string | undefined> {
  const shared = { [order.about]: 'yes', most: String(order.most) };
  if (order.about === 'ideas') {
    const invent = order.ideas.length === 0 ? 'yes' : '';
    return { ...shared, rawIdeas: asLines(order.ideas), invent, knownIdeas: listed(order.avoid) };
  }
  const { goal, measure, target, current, gap, noise, levers, questions, traps } = order.objective;
  return {
    ...shared,
    objective: fence(JSON.stringify({ goal, measure, target, current, gap, noise }, null, 1)),
    tried: asLines(levers.slice(-200).map(({ key: _key, task: _task, ...lever }) => lever)),
    questions: listed(questions),
    traps: listed(traps),
    measureFiles: listed(measuredBy(order.objective)),
    spentDirections: listed(order.avoid),
  };
}

/** What a `command` agent is given beside the prompt. */
export const proposeRequest = ({ checks: _checks, allowed: _allowed, ...order }: ProposeOrder): object => order;
