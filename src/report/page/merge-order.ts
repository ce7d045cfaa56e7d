import type { NightRecord, TaskRecord } from '../../domain/record.js';
import { inMergeOrder, isStacked, landLeavesOut, mergeClaim, outOfOrder, stackedOn, whyDropped } from '../merging.js';
import { ciChip, evidenceChip, pullAnchor, sizeMark, taskAnchor, verdictChip } from './chips.js';
import { copyable, html, type Part, prose } from './html.js';

const TONES = { green: 'good', excused: 'warn', red: 'bad', unchecked: 'warn', untried: 'quiet' };

/** The finished tasks in merge order, under what the rehearsal showed of them. */
export function mergeOrder(record: NightRecord): Part {
  const [ordered, others] = [inMergeOrder(record), outOfOrder(record)];
  const [claim, parentOf] = [mergeClaim(record), stackedOn(record)];
  const row = (task: TaskRecord): Part => {
    const parent = parentOf(task);
    const why = whyDropped(record, task);
    return html`<li><span class="place">task ${task.number}</span><span class="title"><a href="#task-${task.number}">${prose(task.title, 200)}</a>
${isStacked(record, task) && html`<small>stacked on ${parent ? taskAnchor(parent.number) : task.base}</small>`}${why && html`<small class="why">${prose(why, 300)}</small>`}</span>
<span class="about"><span>${task.pr ? pullAnchor(task.pr) : task.pushed ? 'no PR' : 'local only'}</span><span class="size">${sizeMark(task)}</span>
<span>${evidenceChip(task)}</span><span>${verdictChip(task)}</span><span>${ciChip(task)}</span></span></li>`;
  };
  if (ordered.length + others.length === 0) return false;
  return [
    ordered.length > 0 &&
      html`<div class="claim note ${TONES[claim?.result ?? 'untried']}"><p>${prose(claim?.text ?? 'When you have reviewed it:')} ${landLeavesOut(record)}</p>${copyable('nightshift land')}</div>
<ol class="pulls panel">${ordered.map(row)}</ol>`,
    others.length > 0 && html`<h3>Done, but not in the merge order</h3><ul class="pulls panel">${others.map(row)}</ul>`,
  ];
}
