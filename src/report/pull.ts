import { pullMarker } from '../domain/markers.js';
import { issueKey } from '../domain/names.js';
import { type NightRecord, type TaskRecord, taskOf } from '../domain/record.js';
import { blockerEntry, decisionEntry, pullLink, whereabouts } from './entries.js';
import { code, defuse, defuseBare, inline, opening } from './escape.js';
import { bullets, heading, type Maybe, paragraphs, present, quotation } from './markdown.js';
import { isStacked, stackedOn } from './merging.js';
import { leverResult } from './objective.js';
import { receiptBlocks } from './receipt.js';
import { testEditBlocks } from './test-edits.js';
import { clip, oneLine } from './text.js';
import { firstOf, isUnfinished, isUnverified, plural, shortCommit, sizeOf } from './words.js';

/** GitHub's limit on a body or a comment is 65,536; the rest is room for headings and notes of what was cut. */
const ROOM = 63_000;

/** A task's draft PR. */
export function renderPull(record: NightRecord, taskNumber: number): { title: string; body: string } {
  const task = taskOf(record, taskNumber);
  const prefix = isUnfinished(task) ? `[${task.status}] ` : '';
  const ending = paragraphs([issueLines(record, task), marker(task)]);
  const body = withinRoom(ROOM - ending.length, {
    '': banners(record, task),
    Blockers: blockers(record, task),
    'What changed': whatChanged(task),
    'How it was verified': [leverResult(record.objective, task.number), ...receiptBlocks(task)],
    Reviews: [reviews(record, task)],
    'Standing findings': [bullets(firstOf(task.standing, 20, (finding) => opening(finding, 600)))],
    'Changes to existing tests': testEditBlocks(task),
    Decisions: record.decisions.filter((decision) => decision.task === task.number).map(decisionEntry),
    'Earlier blockers': blockers(record, task, true),
  });
  return {
    title: clip(prefix + (defuseBare(oneLine(task.title)) || `Task ${task.number}`), 256),
    body: `${body}\n\n${ending}`,
  };
}

/** The one comment on a blocked task's issue. */
export function renderParkedComment(record: NightRecord, taskNumber: number): string {
  const task = taskOf(record, taskNumber);
  return withinRoom(ROOM, {
    '': [
      '**Nightshift could not finish this, and has parked it.** To queue it again, supply what it needs and remove the parked label.',
      task.pr || task.pushed ? `The work so far: ${whereabouts(task)}` : 'Nothing was pushed.',
      task.note && `Why: ${inline(task.note)}`,
      ...blockers(record, task),
    ],
  });
}

function banners(record: NightRecord, task: TaskRecord): Maybe[] {
  const reviewed = task.pendingReview?.lastReviewed;
  const since =
    reviewed && reviewed !== task.baseCommit ? ` Last reviewed commit: ${code(shortCommit(reviewed))}.` : '';
  const why = task.receipt?.evidence === 'unverified' ? inline(task.receipt.reason, 500) : '';
  return [
    task.reviewsPending && `> **Codex review pending.** This branch has not had all its reviews yet.${since}`,
    isUnverified(task) && `> **This change is unverified.** ${why || 'Nothing could tell whether it works.'}`,
    isUnfinished(task) &&
      `> **This task is ${task.status}: the work is partial, and not ready to merge.** ${inline(task.note ?? '', 500)}`.trim(),
    stack(record, task),
  ];
}

function stack(record: NightRecord, task: TaskRecord): Maybe {
  if (!isStacked(record, task)) return undefined;
  const parent = stackedOn(record)(task);
  const target = parent?.pr ? `${pullLink(parent.pr)} (${code(task.base ?? '')})` : code(task.base ?? '');
  const parents = new Set(task.dependsOn);
  const others = record.tasks.filter((other) => other !== parent && parents.has(other.number) && other.branch);
  return present([
    `> **Stacked on** ${target}.`,
    others.length > 0 && `It also builds on ${firstOf(others, 10, whereabouts).join(', ')}.`,
    `This PR must be retargeted to ${code(record.setup.base.branch)} once its ${others.length > 0 ? 'parents merge' : 'parent merges'}.`,
  ]).join(' ');
}

function whatChanged(task: TaskRecord): Maybe[] {
  const summary = quotation(task.summary ?? '');
  return [
    oneLine(task.summary ?? '') ? `In the implementer's words:\n\n${summary}` : 'The implementer gave no summary.',
    present([`Source: ${inline(task.source, 300)}`, sizeOf(task)]).join(' · '),
  ];
}

function reviews({ agents }: NightRecord, task: TaskRecord): string {
  const { reviewer, standIn, challenge } = task.reviews;
  const verdict = task.challenge && { approve: '**approved**', changes: '**asked for changes**' }[task.challenge];
  const rounds = challenge > 1 ? ` in the last of ${challenge} rounds` : '';
  return bullets([
    `Reviewer (${inline(agents.reviewer)}): ${plural(reviewer, 'review')}${task.reviewsPending ? ', more pending' : ''}`,
    standIn > 0 &&
      `Stand-in${agents.standIn ? ` (${inline(agents.standIn)})` : ''}: ${plural(standIn, 'review')}, in addition to the reviewer's and not in their place`,
    `Adversarial challenge: ${verdict ? verdict + rounds : task.reviewsPending ? 'pending' : 'not run'}`,
  ]);
}

const blockers = (record: NightRecord, task: TaskRecord, lifted = false): string[] =>
  record.blockers
    .filter((blocker) => blocker.task === task.number && Boolean(blocker.lifted) === lifted)
    .map((blocker) => blockerEntry(blocker, task.title));

function issueLines({ tasks }: NightRecord, task: TaskRecord): Maybe {
  if (task.status !== 'done') return undefined;
  const keys = [...(task.issue === undefined ? [] : [issueKey(task.issue)]), ...task.covers];
  // An issue that was split stays open while one of its other parts is unfinished.
  const open = new Set(tasks.filter(({ status }) => status !== 'done').flatMap(({ covers }) => covers));
  return [...new Set(keys)]
    .flatMap((key) => {
      const number = Number(/\d+$/.exec(key)?.[0]);
      return number > 0 && key === issueKey(number) ? [`${open.has(key) ? 'Part of' : 'Closes'} #${number}`] : [];
    })
    .slice(0, 200)
    .join('\n');
}

function marker({ key, covers, textHash, status }: TaskRecord): string {
  let room = 20_000;
  const kept = covers.filter((covered) => {
    room -= pullMarker({ keys: [covered], textHash: '', status }).length;
    return room > 0;
  });
  return pullMarker({ keys: [key, ...kept], textHash, status });
}

/** Keeps whole blocks, the smallest first, so that what is cut is bulk and never a warning or half a fence. */
function withinRoom(room: number, sections: Record<string, Maybe[]>): string {
  const defused = Object.entries(sections).map(([title, all]) => ({
    title,
    blocks: present(all).map((block) => ({ text: defuse(block) })),
  }));
  let left = room;
  const kept = new Set(
    defused
      .flatMap(({ title, blocks }) => blocks.map((block) => ({ block, rank: title === 'Decisions' ? 1 : 0 })))
      .sort((a, b) => a.rank - b.rank || a.block.text.length - b.block.text.length)
      .map(({ block }) => block)
      .filter(({ text }) => {
        // Each joint takes a blank line, and may take a word from `defuse`.
        left -= text.length + 10;
        return left >= 0;
      }),
  );
  const parts = defused.flatMap(({ title, blocks }) => [
    title && blocks.length > 0 && heading(2, title),
    ...blocks.map((block) => kept.has(block) && block.text),
    blocks.some((block) => !kept.has(block)) &&
      "Some of this did not fit here. The night's log and record have it all.",
  ]);
  return defuse(paragraphs(parts));
}

/** Our answer in a review thread. `commit` is set when the comment led to a change. */
export const renderReply = ({ commit, how }: { commit?: string; how?: string }): string =>
  paragraphs([
    commit ? `Changed in ${commit}, which passed the gate.` : 'Nothing was changed for this.',
    how && "In the implementer's words:",
    how && quotation(how),
  ]);
