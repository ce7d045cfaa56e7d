import type { NightEvent } from '../domain/events.js';
import { answeredDecision, hasQuestions } from '../domain/questions.js';
import type { Night } from '../night/night.js';

const ID = 'answers';

/** Whether the terminal that started the night is about to ask the planner's questions, or for leave. */
export const hasQuestionsToAsk = ({ profile, store }: Night): boolean =>
  profile.choices.attended && hasQuestions(store.record) && !store.record.underWay && !store.has(ID);

/** Gives the user's answers to their tasks. They are in the questions' order, and an empty one leaves the default. */
export async function takeAnswers(night: Night, answers: string[]): Promise<void> {
  const { store, opening, redactor } = night;
  if (!store.record.questions) return store.add(ID);
  const questions = store.record.questions.map((question, at) => ({
    ...question,
    answer: redactor.text(answers[at] ?? '').trim() || undefined,
  }));
  const events = questions.flatMap(({ answer, ...question }): NightEvent[] =>
    answer ? [{ type: 'decision', task: question.tasks[0], decision: answeredDecision(question, answer) }] : [],
  );
  for (const { number, instruction, doneCheck } of store.record.tasks) {
    const words = questions
      .filter(({ tasks, answer }) => answer && tasks.includes(number))
      .map(({ question, answer }) => `The planner asked: ${question}\nThe user answers: ${answer}`);
    if (words.length === 0) continue;
    const all = [instruction, ...words].filter(Boolean).join('\n\n');
    events.push({ type: 'task', task: number, set: { instruction: all } });
    // A done-check that the planner wrote tests its default, which the answer may rule out.
    const isUsersCheck = opening.tonight.items.some(
      ({ doneWhen }) => doneWhen && redactor.text(doneWhen) === doneCheck,
    );
    const assignment = (await night.planned()).assignments[number];
    const check = isUsersCheck ? {} : { doneCheck: undefined, command: undefined };
    // The record now holds an earlier night's instruction too.
    if (assignment) await night.assign({ [number]: { ...assignment, ...check, instruction: undefined } });
    if (!isUsersCheck) events.push({ type: 'task', task: number, set: { doneCheck: null, command: null } });
  }
  await store.add(ID, { type: 'questions', questions }, ...events);
}
