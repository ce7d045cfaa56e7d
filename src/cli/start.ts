import { startNight } from '../client/start.js';
import { watchNight } from '../client/watch.js';
import { isOpen } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { renderBaseline, renderCard, renderPlan } from '../report/terminal.js';
import { type NightOptions, requestOf } from './flags.js';
import { follow } from './follow.js';
import { print, say, show } from './output.js';
import { showingPreflight } from './preflight.js';

const SOME_UNFINISHED = 3;

export async function start(options: NightOptions & { wait?: boolean }): Promise<void> {
  let record = await startNight(requestOf(options), showingPreflight(options));
  process.once('SIGINT', () => {
    say('\nDetached. The night goes on; `nightshift status --watch` follows it, and `nightshift stop` ends it.');
    if (options.json) print(options, record, '');
    process.exit(0);
  });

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

  record = await follow(record, options, (latest) => {
    record = latest;
  });
  print(options, record, `\n${renderCard(record)}`);
  if (record.tasks.some(({ status }) => status === 'blocked' || status === 'stopped'))
    process.exitCode = SOME_UNFINISHED;
}
