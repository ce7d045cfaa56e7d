import { STOP_AFTER, TURN_AFTER } from '../domain/levers.js';
import type { Lever, ObjectiveSettings } from '../domain/objective.js';
import type { Source } from '../domain/proposals.js';
import type { NightRecord } from '../domain/record.js';
import type { History } from './history.js';

/** Where earlier nights left an objective. It is the same objective for as long as its measure is the same. */
export function recallObjective(
  { measure }: Pick<ObjectiveSettings, 'measure'>,
  records: NightRecord[],
  { traces }: History,
): Source<'objective'> {
  const map = records.findLast(({ objective }) => objective?.measure === measure)?.objective;
  if (!map) return { is: 'objective' };
  let foundation: Source<'objective'>['foundation'];
  let broken = false;
  const levers = map.levers.map(({ task: _, ...lever }): Lever => {
    const { state, branch, head } = traces.get(lever.key) ?? {};
    if (lever.state !== 'kept' || state === 'merged') return lever;
    const holds = !broken && state === 'done' && branch && head;
    if (holds) foundation = { branch, head };
    else broken = true;
    if (state === 'closed') return { ...lever, state: 'dead', reason: 'You turned its work down.' };
    // What is stacked on work that was turned down has to be done again without it.
    return holds ? lever : { ...lever, state: 'open', from: undefined, value: undefined };
  });
  // Starting again answers the question that a stall asked, but the planner must still change direction.
  const forgiven = map.stalledRounds >= STOP_AFTER ? map.round - TURN_AFTER : map.forgiven;
  const points = map.points.map(({ task: _, ...point }) => point);
  return { is: 'objective', earlier: { ...map, levers, points, forgiven }, foundation };
}
