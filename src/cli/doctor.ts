import { doctor as examine } from '../client/preview.js';
import { refuses, type Verdict } from '../domain/verdict.js';
import { PASTE } from '../preflight/baseline.js';
import { renderVerdicts } from '../report/terminal.js';
import { plain } from '../report/text.js';
import { type NightOptions, requestOf } from './flags.js';
import { print, say } from './output.js';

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
