import type { NightRecord } from '../../domain/record.js';
import { commandsOf, type Need } from '../needs.js';
import { chip, copyable, html, type Part, prose } from './html.js';

const FIRST = 3;

/** The three highest stakes, and the others folded away. */
export function needsYou(record: NightRecord): Part {
  const commandOf = commandsOf(record);
  const titles = new Map(record.tasks.map(({ number, title }) => [number, title]));
  const blockers = new Map(record.blockers.map((blocker) => [blocker.id, blocker]));
  const decisions = new Map(record.decisions.map((decision) => [decision.id, decision]));
  const card = (need: Need): Part => {
    const { id, task, text } = need;
    const [blocker, decision, command] = [blockers.get(id), decisions.get(id), commandOf(need)];
    const about =
      task === undefined
        ? 'The whole night'
        : html`<a href="#task-${task}">${prose(titles.get(task) ?? `Task ${task}`, 200)}</a>`;
    const body = decision
      ? html`<p>${prose(decision.question)}</p><p class="dim">Chose: ${prose(decision.chose)}. <a href="#${id}">See why</a></p>`
      : html`${blocker && html`<p class="dim">${prose(blocker.symptom, 200)}</p>`}<p class="text">${prose(text, 10_000)}${blocker?.patch && html` <a href="#${id}">See the patch</a>`}</p>`;
    return html`<article class="need"><h3>${chip(decision ? 'warn' : 'bad', id)} ${about}</h3>${body}${command && copyable(command)}</article>`;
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
