import { createHash } from 'node:crypto';
import { isOpen, type NightRecord, type TaskRecord } from '../../domain/record.js';
import { clockIn } from '../clock.js';
import { inMergeOrder, isStacked, landLeavesOut, mergeClaim, outOfOrder, stackedOn, whyDropped } from '../merging.js';
import { commandsOf, type Need, overruleCommand } from '../needs.js';
import { byStakes } from '../words.js';
import { chart } from './chart.js';
import { ciChip, evidenceChip, pullAnchor, sizeMark, taskAnchor, verdictChip } from './chips.js';
import { header } from './header.js';
import { chip, copyable, facts, grid, Html, html, type Part, prose, section } from './html.js';
import { objective } from './objective.js';
import { theRest } from './rest.js';
import { SCRIPT } from './script.js';
import { STYLE } from './style.js';
import { taskEntries } from './tasks.js';

export interface PageView {
  timeZone?: string;
  diffOf?: (task: TaskRecord) => Html | undefined;
}

// Should text ever get past the escaping, it could still run nothing and fetch nothing.
const POLICY = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}'; base-uri 'none'; form-action 'none'`;

/** The morning page: one HTML file that needs no network. */
export function renderPage(record: NightRecord, { timeZone, diffOf = () => undefined }: PageView = {}): string {
  const clock = clockIn(timeZone);
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${record.repository} · Nightshift, ${clock(record.started).date}</title>
<style>${new Html(STYLE)}</style></head>
<body ${isOpen(record) && 'data-live'}>${header(record, clock)}<main>${[
    section('objective', 'The objective', objective(record.objective)),
    section('needs-you', 'Needs you', needsYou(record)),
    section('merge', 'Merge in this order', mergeOrder(record)),
    section('chart', 'The night, and what it cost', chart(record, clock)),
    section('decisions', 'Decisions', decisions(record)),
    section('tasks', 'Tasks', taskEntries(record, clock, diffOf)),
    section('rest', 'The rest', theRest(record, clock)),
  ]}</main><script>${new Html(SCRIPT)}</script></body></html>
`.markup;
}

const FIRST = 3;

/** The three highest stakes, and the others folded away. */
export function needsYou(record: NightRecord): Part {
  const commandsFor = commandsOf(record);
  const titles = new Map(record.tasks.map(({ number, title }) => [number, title]));
  const blockers = new Map(record.blockers.map((blocker) => [blocker.id, blocker]));
  const decisions = new Map(record.decisions.map((decision) => [decision.id, decision]));
  const card = (need: Need): Part => {
    const { id, task, text } = need;
    const [blocker, decision, commands] = [blockers.get(id), decisions.get(id), commandsFor(need)];
    const about =
      task === undefined
        ? 'The whole night'
        : html`<a href="#task-${task}">${prose(titles.get(task) ?? `Task ${task}`, 200)}</a>`;
    const body = decision
      ? html`<p>${prose(decision.question)}</p><p class="dim">Chose: ${prose(decision.chose)}. <a href="#${id}">See why</a></p>`
      : html`${blocker && html`<p class="dim">${prose(blocker.symptom, 200)}</p>`}<p class="text">${prose(text, 10_000)}${blocker?.patch && html` <a href="#${id}">See the patch</a>`}</p>`;
    return html`<article class="need"><h3>${chip(decision ? 'warn' : 'bad', id)} ${about}</h3>${body}${commands.map((command) => copyable(command))}</article>`;
  };
  const cards = record.needsYou.map(card);
  const more = cards.length - FIRST;
  return (
    cards.length > 0 &&
    html`<div class="cards">${cards.slice(0, FIRST)}</div>${
      more > 0 &&
      html`<details class="more"><summary>${more} more</summary><div class="cards">${cards.slice(FIRST)}</div></details>`
    }`
  );
}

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
