import type { Answer, Finding } from '../domain/answers.js';
import type { ReviewOrder } from '../domain/briefing.js';
import type { Outage } from '../domain/outage.js';
import type { PendingReview } from '../domain/record.js';
import { isSettled } from './findings.js';
import { ask } from './implement.js';
import type { Work } from './work.js';

/** A commit to review, which the worktree holds. */
export interface Subject {
  commit: string;
  tree: string;
  editedTests: string[];
}

export interface Review {
  by: 'reviewer' | 'standIn';
  verdict: 'approve' | 'changes';
  /** Without those that are settled. */
  findings: Finding[];
}

interface Question {
  point: PendingReview['point'];
  base: string;
  subject: Subject;
  fixing?: string[];
  /** The task's last unit, or a change after it. */
  complete: boolean;
}

/** Reviews a unit or a fix. While the reviewer is away the stand-in does, and the review stays owed. */
export async function reviewChange(work: Work, question: Question, afterUnits: boolean): Promise<Review | undefined> {
  // The reviewer starts from the last commit that it saw, which takes in any that it missed.
  const base = question.base === work.head ? work.lastReviewed : question.base;
  // An answer now would settle the debt, although no branch review or challenge follows this one.
  const review = afterUnits && work.pending ? undefined : await askReviewer(work, { ...question, base });
  if (review || !work.brief.rules.standIn) return review;
  const answer = await answerOf(work, 'standIn', question);
  return 'verdict' in answer ? reviewFrom(work, 'standIn', question, answer) : undefined;
}

/** The reviewer's review, or nothing if it has to be postponed. */
export async function askReviewer(work: Work, question: Question): Promise<Review | undefined> {
  if (work.pending && Date.now() < Date.parse(work.pending.retryAt)) return undefined;
  const answer = await answerOf(work, 'reviewer', question);
  const { pending: before } = work;
  work.pending = 'verdict' in answer ? undefined : postponed(work, question, answer);
  // A published task goes on saying that reviews are pending until it has had them all.
  if (work.pending || (before && !work.brief.resume?.done)) reportPending(work);
  if (work.pending && !before) work.note(`Review postponed: ${work.pending.error}`);
  return 'verdict' in answer ? reviewFrom(work, 'reviewer', question, answer) : undefined;
}

export function reportPending(work: Work): void {
  work.set({ reviewsPending: work.pending !== undefined, pendingReview: work.pending ?? null });
}

/** The reviewer is there, and failed on this question alone. */
type NoVerdict = Outage & { noVerdict?: true };

async function answerOf(
  work: Work,
  by: Review['by'],
  { point, base, subject, fixing, complete }: Question,
): Promise<Answer<'review'> | NoVerdict> {
  const kind = point === 'challenge' ? 'challenge' : 'review';
  const key = [by, kind, base, subject.tree].join();
  const known = work.reviews.get(key);
  if (known) return known;

  // A review that sees all of a finished task is reused as its branch review, so it is asked as one.
  const whole = complete && base === work.judgedBase;
  const scope = whole || point === 'challenge' ? 'branch' : point;
  const { decisions, settled } = work;
  const order: ReviewOrder = {
    base,
    head: subject.commit,
    taskBase: work.judgedBase,
    scope,
    editedTests: subject.editedTests,
    decisions,
    settled,
    fixing,
    refused: work.denials.map(({ call }) => call),
  };
  const label = `${point === 'challenge' ? 'Challenge' : `Review the ${point}`}${by === 'standIn' ? ' (stand-in)' : ''}`;
  let run = await ask(work, by, { step: kind, ...order }, label);
  if (run.end === 'failed') run = await ask(work, by, { step: kind, ...order }, label);
  if (run.end === 'unavailable') return run.outage;
  if (run.end === 'failed')
    return { cause: 'outage', noVerdict: true, message: `It gave no valid verdict, twice: ${run.message}` };

  const { answer } = run;
  work.reviews.set(key, answer);
  work.journal.add({ type: 'reviewed', task: work.brief.number, by: kind === 'challenge' ? kind : by });
  const titles = (answer.findings ?? []).map(({ title }) => title).join('; ');
  work.note(`${label}: ${answer.verdict === 'approve' ? 'approved' : 'changes asked for'}${titles && ` (${titles})`}`);
  return answer;
}

function reviewFrom(work: Work, by: Review['by'], { point }: Question, answer: Answer<'review'>): Review {
  if (point !== 'challenge') work.testEditsAccepted = answer.testEditsAccepted === true;
  const unnamed = { title: 'The reviewer asked for changes and named none', kind: 'defect' as const };
  const named = answer.findings?.length ? answer.findings : answer.verdict === 'changes' ? [unnamed] : [];
  const findings = named
    .filter((finding) => !isSettled(work, finding))
    .map((finding) => ({ ...finding, id: work.nextFindingId() }));
  return { by, verdict: answer.verdict, findings };
}

function postponed(work: Work, { point }: Question, outage: NoVerdict): PendingReview {
  return {
    point: work.pending?.point ?? point,
    error: outage.message,
    retryAt: outage.retryAt ?? new Date(Date.now() + work.brief.rules.retryMs).toISOString(),
    named: outage.named,
    // Catching up goes oldest first, and a task that the reviewer cannot answer for must not hold up the others.
    since: (outage.noVerdict ? undefined : work.pending?.since) ?? new Date().toISOString(),
    lastReviewed: work.lastReviewed,
  };
}
