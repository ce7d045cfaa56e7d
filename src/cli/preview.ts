import { doctor as examine, previewPlan } from '../client/preview.js';
import { refuses, type Verdict } from '../domain/verdict.js';
import { PASTE } from '../preflight/baseline.js';
import { renderPlan, renderVerdicts } from '../report/terminal.js';
import { plain } from '../report/text.js';
import { type NightOptions, requestOf } from './flags.js';
import { print, say } from './output.js';
import { showingPreflight } from './preflight.js';
import { renderQuestions } from './questions.js';

export async function doctor(options: NightOptions): Promise<void> {
  const verdicts = await examine(requestOf(options), { progress: say });
  print(options, verdicts, render(verdicts));
  if (!refuses(verdicts)) return;
  process.exitCode = 1;
  if (options.json) say(render(verdicts.filter(({ verdict }) => verdict === 'refuse')));
}

// The block comes last, and is not indented under its verdict, since YAML would take that for nesting.
function render(verdicts: Verdict[]): string {
  const pasted = verdicts.find(({ repair }) => repair?.startsWith(PASTE));
  const lines = renderVerdicts(verdicts.map((each) => (each === pasted ? { ...each, repair: undefined } : each)));
  return pasted?.repair ? `${lines}\n\n${plain(pasted.repair).replace('\n', '\n\n')}` : lines;
}

export async function plan(options: NightOptions): Promise<void> {
  const record = await previewPlan(requestOf(options), showingPreflight(options));
  print(options, record.tasks, `\n${renderPlan(record)}\n${renderQuestions(record)}`);
}
