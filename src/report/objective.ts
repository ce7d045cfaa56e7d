import { boundOf, gainOf, gapOf, type Lever, type ObjectiveMap } from '../domain/objective.js';
import { cell, code, inline, opening } from './escape.js';
import { bullets, fence, type Maybe, paragraphs, table } from './markdown.js';
import { clip, oneLine } from './text.js';
import { plural } from './words.js';

const MAX_LEVERS = 40;
const MAX_POINTS = 30;
const BAR = 30;

/** The map as Markdown with no heading, for the top of the log. */
export function objectiveMap(map: ObjectiveMap | undefined): Maybe {
  if (!map) return undefined;
  const list = (title: string, entries: string[]): Maybe =>
    entries.length > 0 && `**${title}**\n\n${bullets(entries.map((entry) => opening(entry, 500)))}`;
  return paragraphs([
    `**Objective:** ${inline(map.goal, 1000)}`,
    `${inline(objectiveStanding(map))} Measured by ${code(map.measure)}, with a noise of ${map.noise}.`,
    fence(textChart(map)),
    map.levers.length > 0 &&
      table(
        LEVER_COLUMNS,
        leverRows(map).map((row) => row.map((text) => cell(text))),
      ),
    list('Open questions', map.questions),
    list('Traps found', map.traps),
  ]);
}

/** One plain line: where the number is, and how the levers fared. */
export function objectiveStanding(map: ObjectiveMap): string {
  const { current, target, points, levers, state, stalledRounds } = map;
  const count = (wanted: Lever['state']): string =>
    `${levers.filter(({ state }) => state === wanted).length} ${wanted}`;
  const gap = state === 'reached' ? 'reached' : `a gap of ${gapOf(map)}`;
  const stalled = state === 'stalled' ? `; no movement in ${plural(stalledRounds, 'round')}` : '';
  return `Now ${current}, from ${points[0]?.value}. Target ${oneLine(target)}: ${gap}${stalled}. Levers: ${count('kept')}, ${count('dead')}, ${count('open')}.`;
}

export const LEVER_COLUMNS = ['Round', 'Lever', 'State', 'Predicted gain', 'Measured gain', 'Why'];

/** The latest levers, as plain text. */
export const leverRows = ({ levers, target }: ObjectiveMap): string[][] =>
  levers
    .toSorted((a, b) => a.round - b.round)
    .slice(-MAX_LEVERS)
    .map(({ round, title, task, state, predicted, from, value, reason, killTest }) => [
      String(round),
      task === undefined ? title : `${title} (task ${task})`,
      state,
      String(predicted),
      from === undefined || value === undefined ? '' : `${gainOf(target, from, value)} (${from} → ${value})`,
      state === 'open' ? `Kill test: ${killTest}` : (reason ?? ''),
    ]);

/** The latest measurements and then the target, each with its share of the largest. */
export function chartRows({ points, target }: ObjectiveMap) {
  const rows = [...points.slice(-MAX_POINTS), { value: boundOf(target), is: 'target' as const, label: '' }];
  const values = rows.map(({ value }) => value);
  const [least, most] = [Math.min(0, ...values), Math.max(...values)];
  return rows.map((row) => ({ ...row, share: (row.value - least) / (most - least || 1) }));
}

function textChart(map: ObjectiveMap): string {
  const rows = chartRows(map);
  const width = Math.max(...rows.map(({ value }) => String(value).length));
  return rows
    .map(({ is, value, share, label }) => {
      const bar = (is === 'dead' ? '░' : is === 'target' ? '─' : '█').repeat(Math.round(share * BAR)).padEnd(BAR);
      return `${is.padEnd(6)} ${bar} ${String(value).padStart(width)}  ${clip(oneLine(label), 50)}`.trimEnd();
    })
    .join('\n');
}

/** For a lever's PR: what the worker measured. */
export function leverResult(map: ObjectiveMap | undefined, task: number): Maybe {
  const { from, value, predicted } = map?.levers.find((lever) => lever.task === task) ?? {};
  if (!map || from === undefined || value === undefined) return undefined;
  return `**Measured: ${from} → ${value}** by ${code(map.measure)}, a gain of ${gainOf(map.target, from, value)}. Predicted: ${predicted}. Noise: ${map.noise}. Target: ${code(map.target)}.`;
}
