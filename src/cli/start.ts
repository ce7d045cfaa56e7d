import { startNight } from '../client/start.js';
import { watchNight } from '../client/watch.js';
import { leftToCiLines } from '../domain/left-to-ci.js';
import { hasQuestions } from '../domain/questions.js';
import { isOpen, type NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { paragraphs, present } from '../report/markdown.js';
import { outlookLine } from '../report/outlook.js';
import { needsYouLines } from '../report/status.js';
import { renderBaseline, renderPlan } from '../report/terminal.js';
import { oneLine } from '../report/text.js';
import { isAttended } from './ask.js';
import { type NightOptions, requestOf } from './flags.js';
import { detachOnInterrupt, waitForEnd } from './follow.js';
import { print, show } from './output.js';
import { showingPreflight } from './preflight.js';
import { askQuestions, renderLateAnswers, renderQuestions } from './questions.js';

export async function start(options: NightOptions & { wait?: boolean }): Promise<void> {
  const attended = isAttended();
  const request = requestOf(options);
  let record = await startNight({ ...request, choices: { ...request.choices, attended } }, showingPreflight(options));
  detachOnInterrupt(options, () => record);

  let plan: NightRecord | undefined;
  let answers: string[] = [];
  let baselineShown = '';
  for await (record of watchNight(record, process.env)) {
    if (record.planned && record.tasks.length > 0) {
      if (!plan) {
        show(options, `\n${renderPlan(record)}`);
        if (attended && hasQuestions(record)) ({ answers } = await askQuestions(request, record));
        else show(options, renderQuestions(record));
      }
      plan ??= record;
      const { baseline } = record.setup;
      const text = baseline ? renderBaseline({ ...baseline, unusable: undefined }) : '';
      if (text !== baselineShown) show(options, `\n${text}`);
      baselineShown = text;
    }
    if (record.underWay || !isOpen(record)) break;
  }
  if (record.refusal) throw new Refusal(record.refusal.text, record.refusal.repair);
  show(options, renderLateAnswers(record, answers));
  if (plan) show(options, `\n${beforeBed(record, plan)}`);
  const outlook = record.setup.baseline?.outlook;
  const lastLine = plan && outlook ? `\n${outlookLine(outlook)}` : '';
  if (plan && options.wait) for (const text of [lastLine, '\n']) show(options, text);
  if (options.wait || !plan) return waitForEnd(record, options);
  print(options, record, '\nThe night is running. You can close this terminal; `nightshift status` shows how it goes.');
  show(options, lastLine);
}

/** What the baseline added to Needs you since the plan was shown, and where to look. */
function beforeBed(record: NightRecord, plan: NightRecord): string {
  const needsYou = record.needsYou.filter(({ id }) => !plan.needsYou.some((shown) => shown.id === id));
  const links = present([record.temporal.ui && `Web UI  ${record.temporal.ui}`, `Log     ${record.log}`]);
  const leftToCi = leftToCiLines(record.setup.project).map(oneLine);
  return paragraphs([leftToCi.join('\n'), needsYouLines({ ...record, needsYou }).join('\n'), links.join('\n')]);
}
