import { createLogUpdate } from 'log-update';
import { watchNight } from '../client/watch.js';
import type { NightRecord } from '../domain/record.js';
import { renderEvent, renderStatus } from '../report/terminal.js';
import { latestActions } from './actions.js';
import { type Options, show } from './output.js';

/** Shows a night until it has ended or only waits: a live table on a terminal, else one plain line for each event. */
export async function follow(
  first: NightRecord,
  options: Options,
  onChange?: (record: NightRecord) => void,
): Promise<NightRecord> {
  const stream = options.json ? process.stderr : process.stdout;
  const redraw = stream.isTTY ? createLogUpdate(stream, { showCursor: true }) : undefined;
  const seen = new Set<string>();
  let record = first;
  for await (record of watchNight(first, process.env)) {
    onChange?.(record);
    if (redraw)
      redraw(
        renderStatus(record, {
          now: new Date(),
          // A pty that was given no size reports zero.
          width: stream.columns || 80,
          height: (stream.rows || 24) - 1,
          color: stream.hasColors(),
          actions: await latestActions(record),
        }),
      );
    for (const event of redraw ? [] : record.timeline) {
      const key = `${event.at} ${event.task} ${event.text}`;
      if (!seen.has(key)) show(options, renderEvent(event, record));
      seen.add(key);
    }
    if (record.status !== 'running' && record.status !== 'paused') break;
  }
  redraw?.clear();
  return record;
}
