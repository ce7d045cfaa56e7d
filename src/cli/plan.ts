import { previewPlan } from '../client/preview.js';
import { renderPlan } from '../report/terminal.js';
import { type NightOptions, requestOf } from './flags.js';
import { print } from './output.js';
import { showingPreflight } from './preflight.js';

export async function plan(options: NightOptions): Promise<void> {
  const record = await previewPlan(requestOf(options), showingPreflight(options));
  print(options, record.tasks, `\n${renderPlan(record)}`);
}
