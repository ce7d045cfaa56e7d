import { createHash } from 'node:crypto';
import { isOpen, type NightRecord, type TaskRecord } from '../../domain/record.js';
import { clockIn } from '../clock.js';
import { chart } from './chart.js';
import { decisions } from './decisions.js';
import { header } from './header.js';
import { Html, html, section } from './html.js';
import { mergeOrder } from './merge-order.js';
import { needsYou } from './needs-you.js';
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
