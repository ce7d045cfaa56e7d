import type { NightRecord } from '../../domain/record.js';
import { overruleCommand } from '../needs.js';
import { byStakes } from '../words.js';
import { taskAnchor } from './chips.js';
import { chip, copyable, facts, grid, html, type Part, prose } from './html.js';

/** Highest stakes first, each with its choice in view. */
export const decisions = (record: NightRecord): Part =>
  record.decisions.length > 0 && html`<div class="panel">${byStakes(record).map(entry)}</div>`;

function entry(decision: NightRecord['decisions'][number]): Part {
  const { id, task, stakes, question, context, options, chose, why, reverse, overruled } = decision;
  const command = overruled === undefined && overruleCommand(decision);
  const mark =
    overruled === undefined
      ? stakes && chip(stakes === 'high' ? 'warn' : 'quiet', `${stakes} stakes`)
      : chip('busy', 'overruled');
  return html`<details id="${id}"><summary><span class="place">${id}</span><span class="title">${prose(question)} <small>→ ${prose(overruled ?? chose, 120)}</small></span>${mark}</summary>
<div class="body">${facts({
    About: task === undefined ? 'the whole night' : taskAnchor(task),
    Context: context && prose(context),
    Chose: prose(chose),
    Why: prose(why),
    'To reverse': prose(reverse),
    'You overruled': overruled && prose(overruled),
  })}${
    options.length > 0 &&
    grid(
      ['Option', 'Pros', 'Cons'],
      options.map(({ name, pros, cons }) => [prose(name), prose(pros), prose(cons)]),
    )
  }${command && copyable(command)}</div></details>`;
}
