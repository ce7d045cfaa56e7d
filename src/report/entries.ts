import type { Blocker, NightRecord, TaskRecord } from '../domain/record.js';
import { cell, code, inline, opening, pastable } from './escape.js';
import { bullets, field, heading, link, needsFence, numbered, paragraphs, table, verbatim } from './markdown.js';
import { firstOf, pullLabel } from './words.js';

/** A decision, as the log and a PR both show it. */
export function decisionEntry(decision: NightRecord['decisions'][number]): string {
  const { id, task, stakes, question, context, options, chose, why, reverse, overruled, accepted } = decision;
  const scope = `${task === undefined ? 'Whole night' : `Task ${task}`}${stakes ? `, ${stakes} stakes` : ''}.`;
  const rows = options.map(({ name, pros, cons }) => [cell(name), cell(pros), cell(cons)]);
  return paragraphs([
    heading(3, `${inline(id)} — ${inline(question)}`),
    context ? `${scope} ${pastable(context)}` : scope,
    rows.length > 0 && table(['Option', 'Pros', 'Cons'], rows),
    bullets([
      `**Chose**: ${inline(chose)}`,
      `**Why**: ${inline(why)}`,
      `**To reverse**: ${pastable(reverse)}`,
      overruled === undefined ? accepted && '**Accepted**' : `**Overruled**: ${inline(overruled)}`,
    ]),
  ]);
}

/** A blocker, without its patch: that is for the user's eyes only. */
export function blockerEntry(blocker: Blocker, title: string): string {
  const { id, task, symptom, cause, attempts, needs, answer, lifted } = blocker;
  const tried = numbered(firstOf(attempts, 10, (attempt) => opening(attempt, 600)));
  return paragraphs([
    heading(3, `${inline(id)} — ${inline(title, 300)} (task ${task})`),
    lifted && 'Lifted: the task was taken up again.',
    bullets([
      field('Symptom', symptom),
      field('Cause', cause || 'not established'),
      tried ? `**Attempts:**\n${tried}` : '**Attempts:** none',
      !needsFence(needs) && `**Needs from you:** ${pastable(needs)}`.trimEnd(),
    ]),
    needsFence(needs) && verbatim('**Needs from you:**', needs),
    answer !== undefined && bullets([field('Answer', answer)]),
  ]);
}

export const pullLink = (url: string): string => link(pullLabel(url), url);

/** Where a task's work is: its PR, or else its branch. */
export function whereabouts({ pr, branch, pushed }: TaskRecord): string {
  if (pr) return pullLink(pr);
  return branch ? `${code(branch)} (${pushed ? 'pushed, no PR' : 'local only'})` : 'no branch';
}
