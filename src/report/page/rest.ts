import type { NightRecord } from '../../domain/record.js';
import { type Clock, toMinute } from '../clock.js';
import { RUN_COLUMNS, runCells } from '../receipt.js';
import { firstOf, shortCommit } from '../words.js';
import { taskAnchor } from './chips.js';
import { anchor, chip, facts, grid, html, list, type Part, prose } from './html.js';

const MAX_EVENTS = 300;

/** What is only looked up: suggestions, items left for another night, the setup and the events. */
export function theRest(record: NightRecord, clock: Clock): Part {
  const { suggestions, left, timeline, log, temporal } = record;
  const about = (task?: number): Part => task !== undefined && html`${taskAnchor(task)}: `;
  const events = timeline.slice(-MAX_EVENTS);
  return html`<div class="panel">${[
    collapsed('Suggestions', suggestions.length, list(suggestions.map(({ task, text }) => [about(task), prose(text)]))),
    collapsed(
      'Not tonight',
      left.length,
      list(
        firstOf(left, 100, ({ title, source, reason }) => `${title} (${source}): ${reason}`).map((text) =>
          prose(text, 600),
        ),
      ),
    ),
    collapsed('Setup', undefined, setup(record)),
    collapsed('Events', timeline.length, [
      events.length < timeline.length &&
        html`<p class="dim">These are the last ${MAX_EVENTS}; the log has them all.</p>`,
      list(
        events.map(
          ({ at, task, text }) =>
            html`<time title="${toMinute(clock(at))}">${clock(at).time}</time> ${about(task)}${prose(text, 600)}`,
        ),
      ),
    ]),
  ]}</div><p class="dim foot">Log: <code>${log}</code> ${temporal.ui && anchor('Temporal Web UI', temporal.ui)}</p>`;
}

const collapsed = (title: string, count: number | undefined, body: Part): Part =>
  count !== 0 &&
  html`<details><summary><span class="title">${title} <small>${count}</small></span></summary><div class="body">${body}</div></details>`;

function setup({ setup: { base, preflight, baseline, settings }, agents }: NightRecord): Part {
  const verdicts = preflight.map(
    ({ verdict, text, repair }) =>
      html`${chip(verdict === 'ok' ? 'good' : 'warn', verdict)} ${prose(text)} ${repair && prose(repair)}`,
  );
  const runs = baseline?.runs.map((run) => [html`<code>${run.command}</code>`, ...runCells(run)]) ?? [];
  return facts({
    Base: html`<code>${base.branch}</code> at <code>${shortCommit(base.commit)}</code>`,
    Agents: `${agents.implementer} implements, ${agents.reviewer} reviews`,
    Preflight: list(verdicts),
    Baseline: runs.length > 0 && grid(RUN_COLUMNS, runs),
    Settings: html`<pre>${settings}</pre>`,
  });
}
