import { addTo } from '../../domain/lists.js';
import type { NightRecord, TaskRecord } from '../../domain/record.js';
import type { Clock } from '../clock.js';
import { shortCost, taskCost } from '../cost.js';
import { TONES } from './chips.js';
import { html, type Part, prose } from './html.js';
import { type Scale, scaleOf, WAITS } from './scale.js';

type Span = NonNullable<NightRecord['spans']>[number];

const KINDS: [kind: string, steps: RegExp][] = [
  ['wait', WAITS],
  ['implement', /^implement/i],
  ['fix', /^(fix|repair)/i],
  ['review', /^(review|challenge)/i],
  ['check', /check|proof|gate|boundary/i],
  ['other', /^/],
];

/** Each task's steps and waits along the night, with its cost beside them. */
export function chart(record: NightRecord, clock: Clock): Part {
  const { spans = [], restarts = [], tasks } = record;
  const byTask = new Map<number, Span[]>();
  for (const span of spans) addTo(byTask, span.task, span);
  const worked = tasks.filter((task) => byTask.get(task.number)?.length || taskCost(task));
  if (worked.length === 0) return false;

  const scale = scaleOf(record, clock);
  const dearest = worked.reduce((most, { cost }) => Math.max(most, cost), 0);
  const row = (task: TaskRecord): Part =>
    html`<div class="row"><a href="#task-${task.number}"><b class="${TONES[task.status]}">${task.number}</b> <span>${prose(task.title, 80)}</span></a>
<div class="track">${byTask.get(task.number)?.map((span) => bar(span, record, scale, clock))}</div>
<div class="cost" title="${taskCost(task)}"><i style="--share:${dearest && (task.cost / dearest).toFixed(2)}"></i><span>${shortCost(task)}</span></div></div>`;
  const used = new Set(spans.map(kindOf));
  return html`<div class="chart panel"><div class="rules">${[
    scale.ticks.map(({ left, label }) => html`<span style="left:${left}%">${label}</span>`),
    restarts.map(
      (at) => html`<i class="restart" style="left:${scale.at(at)}%" title="Restart at ${clock(at).time}"></i>`,
    ),
  ]}</div>${worked.map(row)}</div>
<p class="legend">${[
    KINDS.map(([kind]) => used.has(kind) && html`<span><i class="${kind}"></i>${kind}</span>`),
    restarts.length > 0 && html`<span><i class="restart"></i>restart</span>`,
    scale.cut && html`<span>Idle stretches are drawn short.</span>`,
  ]}</p>`;
}

function bar(span: Span, { finished, updated }: NightRecord, scale: Scale, clock: Clock): Part {
  const { step, from, to = finished ?? updated } = span;
  const left = scale.at(from);
  return html`<i class="${kindOf(span)}" style="left:${left}%;width:${(scale.at(to) - left).toFixed(2)}%" title="${step}: ${clock(from).time} to ${clock(to).time}"></i>`;
}

const kindOf = ({ step }: Span): string => KINDS.find(([, steps]) => steps.test(step))?.[0] ?? 'other';
