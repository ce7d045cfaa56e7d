import type { ObjectiveMap } from '../../domain/objective.js';
import { chartRows, LEVER_COLUMNS, leverRows, objectiveStanding } from '../objective.js';
import { facts, grid, html, list, type Part, prose } from './html.js';

const BARS = { base: 'other', kept: 'check', dead: 'wait', target: 'implement' };

/** An objective night's map: where the number stands, and how each lever fared. */
export function objective(map: ObjectiveMap | undefined): Part {
  if (!map) return false;
  const bars = chartRows(map).map(
    ({ is, value, label, share }) =>
      html`<div class="row"><span><b>${is}</b> ${label}</span><div class="track"><i class="${BARS[is]}" style="width:${(share * 100).toFixed(1)}%"></i></div><div class="cost">${value}</div></div>`,
  );
  return html`<div class="panel body objective"><h4>${prose(map.goal)}</h4><p>${objectiveStanding(map)} Measured by <code>${map.measure}</code>.</p>
<div class="chart">${bars}</div>${map.levers.length > 0 && grid(LEVER_COLUMNS, leverRows(map))}${facts({
    'Open questions': list(map.questions.map((text) => prose(text, 500))),
    'Traps found': list(map.traps.map((text) => prose(text, 500))),
  })}</div>`;
}
