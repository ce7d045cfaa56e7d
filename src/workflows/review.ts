import type { Answer, Finding } from '../domain/answers.js';
import type { Outage, ReviewOrder } from '../domain/briefing.js';
import type { PendingReview } from '../domain/record.js';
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
}

/** Reviews a unit or a fix. While the reviewer is away the stand-in does, and the review stays owed. */
export async function reviewChange(work: Work, question: Question): Promise<Review | undefined> {
  // The reviewer starts from the last commit that it saw, which takes in any that it missed.
  const review = await askReviewer(work, {
    ...question,
    base: question.base === work.head ? work.lastReviewed : question.base,
  });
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
  if (before || work.pending)
    work.set({ reviewsPending: work.pending !== undefined, pendingReview: work.pending ?? null });
  if (work.pending && !before) work.note(`Review postponed: ${work.pending.error}`);
  return 'verdict' in answer ? reviewFrom(work, 'reviewer', question, answer) : undefined;
}

async function answerOf(
  work: Work,
  by: Review['by'],
  { point, base, subject, fixing }: Question,
): Promise<Answer<'review'> | Outage> {
  const kind = point === 'challenge' ? 'challenge' : 'review';
  const key = [by, kind, base, subject.tree].join();
  const known = work.reviews.get(key);
  if (known) return known;

  const scope = point === 'challenge' ? 'branch' : point;
  const { decisions, settled } = work;
  const order: ReviewOrder = {
    base,
    head: subject.commit,
    scope,
    editedTests: subject.editedTests,
    decisions,
    settled,
    fixing,
  };
  const label = `${point === 'challenge' ? 'Challenge' : `Review the ${point}`}${by === 'standIn' ? ' (stand-in)' : ''}`;
  let run = await ask(work, by, { step: kind, ...order }, label);
  if (run.end === 'failed') run = await ask(work, by, { step: kind, ...order }, label);
  if (run.end === 'unavailable') return run.outage;
  if (run.end === 'failed') return { cause: 'outage', message: `It gave no valid verdict, twice: ${run.message}` };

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
    .filter(({ title }) => !work.settled.includes(title))
    .map((finding) => ({ ...finding, id: work.nextFindingId() }));
  return { by, verdict: answer.verdict, findings };
}

function postponed(work: Work, { point }: Question, outage: Outage): PendingReview {
  return {
    point: work.pending?.point ?? point,
    error: outage.message,
    retryAt: outage.retryAt ?? new Date(Date.now() + work.brief.rules.retryMs).toISOString(),
    named: outage.named,
    since: work.pending?.since ?? new Date().toISOString(),
    lastReviewed: work.lastReviewed,
  };
}
