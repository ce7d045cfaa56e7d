import { existsSync } from 'node:fs';
import { nightStatus } from '../client/find-night.js';
import { latestActions } from '../client/night-jobs.js';
import { checkoutOf, keepGoing } from '../client/watch.js';
import { earlierWork } from '../domain/open-work.js';
import { isOpen, isOpenWork } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import { locateRepo } from '../git/locate.js';
import { readNotStarted } from '../home/not-started.js';
import { readRecords } from '../record/store.js';
import { needsCount } from '../report/needs.js';
import { renderCard, renderStatus } from '../report/terminal.js';
import { plain } from '../report/text.js';
import { plural } from '../report/words.js';
import { stoppedFile } from '../service/files.js';
import { type Options, print, show } from './output.js';

const STOPPED = 'The service is stopped, so this night stands still. Run: nightshift service start';

export async function status(options: Options & { watch?: boolean }): Promise<void> {
  const record = await nightStatus({ repo: options.repo, env: process.env });
  show(options, plain((await readNotStarted(checkoutOf(record), record.started)) ?? ''));
  if (isOpen(record) && existsSync(stoppedFile(process.env))) show(options, STOPPED);
  if (options.watch) {
    const last = await (await import('./follow.js')).follow(record, options);
    return print(options, last, renderCard(last));
  }
  // After a reboot, looking at an open night is enough to set it going again.
  if (isOpen(record))
    await keepGoing(await locateRepo(options.repo, process.env), record, process.env).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      show(options, plain(`${error.message}\n${error.repair}`));
    });
  if (options.json) return print(options, record, '');
  const { isTTY, columns } = process.stdout;
  const view = {
    now: new Date(),
    width: columns || undefined,
    color: isTTY && process.stdout.hasColors(),
    actions: await latestActions(record),
  };
  print(options, record, renderStatus(record, view));
  const earlier = earlierWork(await readRecords(await locateRepo(options.repo, process.env), record));
  const [needs, open] = [
    earlier.flatMap((each) => each.needs),
    earlier.flatMap((each) => each.tasks).filter(isOpenWork),
  ];
  if (earlier.length > 0)
    show(
      options,
      `\nEarlier nights: ${needsCount(needs).toLowerCase()}, ${plural(open.length, 'finished task')} unmerged. See: nightshift report`,
    );
}
