import type { Decision } from './answers.js';
import { leaveRequests } from './leave.js';
import type { NightRecord, Question } from './record.js';

export const MAX_QUESTIONS = 3;
export const MAX_ANSWER_LENGTH = 4000;

/** How long `start` waits for a key before it takes the defaults. */
export const SILENCE_MS = 60_000;
/** How often `start` tells the night that it is still asking. */
export const STILL_ASKING_MS = 10_000;
/** How long a night waits for word from a terminal, which may have gone. */
export const TERMINAL_GONE_MS = 45_000;

/** What the user says at `start`: an answer to each question, and the blockers whose tasks they give leave. */
export interface Replies {
  answers: string[];
  accepted: string[];
}

export const hasQuestions = (record: NightRecord): boolean =>
  record.questions !== undefined || leaveRequests(record).length > 0;

type Asked = Pick<Question, 'question' | 'default'>;

/** What a task's text says of a question. */
export const assumption = ({ question, default: reading }: Asked): string =>
  `The planner asked: ${question}\nUnless the user has answered otherwise, go by this: ${reading}`;

/** A default can be overruled in the morning, as any decision can. */
export const defaultDecision = ({ question, default: chose }: Asked, why?: string): Decision => ({
  question,
  options: [],
  chose,
  why: `The planner's default, since you gave no other answer. ${why ?? ''}`.trim(),
  reverse: 'Overrule this decision with your answer.',
});

export const answeredDecision = ({ question }: Asked, chose: string): Decision => ({
  question,
  options: [],
  chose,
  why: 'You answered this before the work began.',
  reverse: 'Overrule this decision with another answer.',
});
