import type { NightRecord } from '../domain/record.js';
import { renderCard } from '../report/terminal.js';
import { follow } from './follow.js';
import { type Options, print, say, show } from './output.js';

const SOME_UNFINISHED = 3;

/** `--wait`: follows a night to its end, then shows how it went and sets the exit status. */
export async function waitForEnd(first: NightRecord, options: Options): Promise<void> {
  let record = first;
  detachOnInterrupt(options, () => record);
  record = await follow(first, options, (latest) => {
    record = latest;
  });
  show(options, `\n${renderCard(record)}`);
  print(options, record, '');
  if (record.tasks.some(({ status }) => status === 'blocked' || status === 'stopped'))
    process.exitCode = SOME_UNFINISHED;
}

/** Ctrl-C leaves the night running. A later call takes the place of an earlier one. */
export function detachOnInterrupt(options: Options, latest: () => NightRecord): void {
  process.removeAllListeners('SIGINT').once('SIGINT', () => {
    say('\nDetached. The night goes on; `nightshift status --watch` follows it, and `nightshift stop` ends it.');
    print(options, latest(), '');
    // A pipe takes a large record in several writes.
    process.stdout.write('', () => process.exit(0));
  });
}
