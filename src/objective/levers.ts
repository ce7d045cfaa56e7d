import type { NightEvent } from '../domain/events.js';
import { admitLevers, roundsStalled, STOP_AFTER, spentDirections } from '../domain/levers.js';
import { gapOf, type Lever, measuredBy, type ObjectiveMap } from '../domain/objective.js';
import type { Source } from '../domain/proposals.js';
import { type Limit, NIGHT_JOBS } from '../domain/task.js';
import { addTasks } from '../night/add-tasks.js';
import type { Night } from '../night/night.js';
import { propose } from '../night/propose.js';

const USUAL_LEVERS = 3;
const MAX_NOTES = 20;

const note = (text: string): NightEvent => ({ type: 'note', text });
const mapped = (objective: ObjectiveMap): NightEvent => ({ type: 'night', set: { objective } });

/** Adds the next round's levers, unless the target is met, the number has stalled or a limit is reached. */
export async function proposeLevers(night: Night, { foundation }: Source<'objective'>): Promise<Limit | undefined> {
  const { profile, opening, store } = night;
  const { limits, objective } = profile.settings;
  for (let map = store.record.objective; map; map = store.record.objective) {
    const tonight = map.levers.filter(({ task }) => task !== undefined);
    const most = Math.min(objective?.levers ?? USUAL_LEVERS, limits.tasks - tonight.length);
    const stalledRounds = roundsStalled(map);
    const id = `${NIGHT_JOBS}round${map.round + 1}`;
    const end = endingOf({ ...map, stalledRounds }, most);
    if (end) return void (await store.add(`${id}:end`, ...end));

    const top = tonight.findLast(({ state }) => state === 'kept')?.task;
    const commit = (top && night.task(top).head) || foundation?.head || opening.origin.base.commit;
    const order = { objective: { ...map, stalledRounds, gap: gapOf(map) }, avoid: spentDirections(map), most };
    const { answer, limit } = await propose(night, id, commit, { about: 'levers', ...order });
    if (!answer) return limit;

    const { admitted, refusals } = admitLevers(map, answer.levers ?? [], most);
    const drafts = admitted.map((lever) => ({
      ...lever,
      source: `round ${lever.round}`,
      body: bodyOf(map, lever),
      doneCheck: `The measure improves by more than ${map.noise}; ${lever.predicted} is predicted`,
      foundations: foundation ? [foundation] : [],
    }));
    await addTasks(night, id, drafts, (tasks) => {
      // A late review may have moved a number meanwhile.
      const latest = store.record.objective ?? map;
      const levers = admitted.map(({ detail: _, ...lever }, at) => ({ ...lever, task: tasks[at]?.number }));
      const others = latest.levers.filter(({ key }) => !levers.some((lever) => lever.key === key));
      const questions = answer.questions ?? map.questions;
      const traps = [...new Set([...map.traps, ...(answer.traps ?? [])])].slice(-MAX_NOTES);
      return [
        mapped({ ...latest, round: map.round + 1, stalledRounds, levers: [...others, ...levers], questions, traps }),
        note(`Round ${map.round + 1}: ${levers.map(({ title }) => title).join('; ') || 'no lever to run'}`),
        ...refusals.map(note),
      ];
    });
    if (admitted.length > 0) break;
  }
  return undefined;
}

function endingOf(map: ObjectiveMap, room: number): NightEvent[] | undefined {
  const { state, stalledRounds, current, target } = map;
  if (state === 'reached') return [mapped(map), note(`The target is met: ${current} is ${target}`)];
  if (stalledRounds >= STOP_AFTER) {
    const text = `The number has stayed at ${current} for ${stalledRounds} rounds, ${gapOf(map)} short of ${target}. Is the objective wrong, or its ceiling? Change it or the target, or start again for new directions.`;
    return [mapped({ ...map, state: 'stalled' }), { type: 'needsYou', text }];
  }
  return room > 0 ? undefined : [mapped(map), note('No more levers tonight: limits.tasks is reached')];
}

const bodyOf = (map: ObjectiveMap, { detail, predicted, killTest }: Lever & { detail: string }): string =>
  [
    detail,
    `This is one lever on an objective: ${map.goal}`,
    `The measure, \`${map.measure}\`, gives ${map.current}, and the target is ${map.target}. This lever is predicted to gain ${predicted}.`,
    `First try the cheapest test that could kill it, and answer \`blocked\` with the result if it does: ${killTest}`,
    'It is measured afterwards on a clean checkout, and kept only if the number improves. A gain that comes of removing needed behaviour, or of gaming the measure, breaks the task.',
    measuredBy(map).length > 0 &&
      `These files are the measure and its data, and may not change: ${measuredBy(map).join(', ')}`,
    map.traps.length > 0 && `Traps found so far:\n${map.traps.map((trap) => `- ${trap}`).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
