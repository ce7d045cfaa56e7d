import { answerQuestions } from '../client/questions.js';
import { leaveRequests } from '../domain/leave.js';
import { MAX_ANSWER_LENGTH, type Replies, SILENCE_MS } from '../domain/questions.js';
import { type NightRecord, type Question, taskOf } from '../domain/record.js';
import type { NightRequest } from '../home/open.js';
import { oneLine } from '../report/text.js';
import { isYes, readLine } from './ask.js';
import { say } from './output.js';

/** Asks the planner's questions on the terminal, then for leave. An empty answer leaves the default, which for leave is no. */
export function askQuestions(request: NightRequest, record: NightRecord): Promise<Replies> {
  return answerQuestions(request, record, async ({ answers, accepted }, save) => {
    const topic = record.questions ? 'The planner has questions' : 'Some tasks need your leave';
    say(`\n${topic}. Enter takes a default, and a minute of silence takes all that are left.`);
    for (const question of record.questions ?? []) {
      say(`\n${describe(question)}`);
      const answer = await readLine('  Your answer: ', SILENCE_MS);
      if (answer === undefined) return say(NO_ANSWER);
      answers.push(answer.slice(0, MAX_ANSWER_LENGTH));
      await save();
    }
    for (const { id, task, leave } of leaveRequests(record)) {
      say(`\n  Task ${task}: ${oneLine(taskOf(record, task).title)}`);
      const answer = await readLine(`  May it change ${oneLine(leave.join(', '))}? [y/N] `, SILENCE_MS);
      if (answer === undefined) return say(NO_ANSWER);
      if (isYes(answer)) accepted.push(id);
      await save();
    }
  });
}

const NO_ANSWER = 'No answer, so the night goes on with the default.';

/** The questions for someone who is not asked them. */
export const renderQuestions = ({ questions }: NightRecord): string =>
  questions ? `\nThe planner asks, and goes by its default:\n${questions.map(describe).join('\n')}` : '';

/** The answers that a night did not wait for, as after the terminal was suspended, each with the way to give it now. */
export function renderLateAnswers({ questions = [], decisions }: NightRecord, answers: string[]): string {
  const late = questions.filter(({ answer }, at) => answers[at] && !answer);
  const lines = late.map(({ tasks: [task], question }) => {
    const id = decisions.find((decision) => decision.task === task && decision.question === question)?.id;
    return `Your answer to "${oneLine(question)}" came too late. To give it now: nightshift overrule ${id} "…"`;
  });
  return lines.join('\n');
}

const describe = ({ tasks, question, default: reading }: Question): string =>
  `  Task ${tasks.join(', ')}: ${oneLine(question)}\n  Default: ${oneLine(reading)}`;
