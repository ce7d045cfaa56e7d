import { startNight } from '../client/start.js';
import { watchNight } from '../client/watch.js';
import { isOpen } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { renderBaseline, renderPlan } from '../report/terminal.js';
import { type NightOptions, requestOf } from './flags.js';
import { print, show } from './output.js';
import { showingPreflight } from './preflight.js';
import { detachOnInterrupt, waitForEnd } from './wait.js';

export async function start(options: NightOptions & { wait?: boolean }): Promise<void> {
  let record = await startNight(requestOf(options), showingPreflight(options));
  detachOnInterrupt(options, () => record);

  const shown = { plan: false, baseline: '' };
  for await (record of watchNight(record, process.env)) {
    if (record.planned && !shown.plan && record.tasks.length > 0) show(options, `\n${renderPlan(record)}`);
    const { baseline } = record.setup;
    const text =
      baseline && record.planned && record.tasks.length > 0 ? renderBaseline({ ...baseline, unusable: undefined }) : '';
    if (text && text !== shown.baseline) show(options, `\n${text}`);
    Object.assign(shown, { plan: record.planned, baseline: text });
    if (record.underWay || !isOpen(record)) break;
  }
  if (record.refusal) throw new Refusal(record.refusal.text, record.refusal.repair);
  if (record.tasks.length > 0)
    show(options, `\n${record.temporal.ui ? `Web UI  ${record.temporal.ui}\n` : ''}Log     ${record.log}\n`);
  if (!options.wait && record.tasks.length > 0) {
    return print(
      options,
      record,
      '\nThe night is running. You can close this terminal; `nightshift status` shows how it goes.',
    );
  }
  await waitForEnd(record, options);
}
