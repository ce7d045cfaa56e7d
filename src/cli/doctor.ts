import { doctor as examine } from '../client/preview.js';
import { refuses } from '../domain/verdict.js';
import { renderVerdicts } from '../report/terminal.js';
import { type NightOptions, requestOf } from './flags.js';
import { print, say } from './output.js';

export async function doctor(options: NightOptions): Promise<void> {
  const verdicts = await examine(requestOf(options), { progress: say });
  print(options, verdicts, renderVerdicts(verdicts));
  if (!refuses(verdicts)) return;
  process.exitCode = 1;
  if (options.json) say(renderVerdicts(verdicts.filter(({ verdict }) => verdict === 'refuse')));
}
