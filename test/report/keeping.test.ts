import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { saveProfile } from '../../src/home/profile.js';
import { Reporter } from '../../src/night/reporter.js';
import { RecordWriter } from '../../src/night/writer.js';
import { isPageCurrent, pageFileOf } from '../../src/report/page/file.js';
import { createRedactor } from '../../src/secrets/redact.js';
import { eventually } from '../support/eventually.js';
import { startReceiver } from '../support/receiver.js';
import { richRecord } from '../support/record.js';
import { makeRepo } from '../support/repo.js';

async function openNight(notify) {
  const repo = makeRepo(undefined, { origin: false });
  const profile = repo.profile({ notify });
  await saveProfile(profile);
  const redactor = createRedactor(profile);
  const log = join(repo.repo, '.nightshift', 'LOG-2027-01-14.md');
  const store = await RecordWriter.open({ ...richRecord(), status: 'running', log }, redactor, 'UTC', profile);
  const reporter = new Reporter({ profile, redactor, store, opening: {} });
  store.onWritten = () => reporter.changed();
  const become = (status) => store.add(status, { type: 'night', set: { status } });
  return { store, reporter, log, become };
}

test('a night is told of when only reviews are left, and not again as it ends', async () => {
  const { url, requests } = await startReceiver();
  const { reporter, log, become } = await openNight({ ntfy: url });
  await become('paused');
  await eventually(() => isPageCurrent(log));
  expect(requests).toEqual([]);
  await become('waiting');
  await eventually(() => requests.length > 0);
  await become('complete');
  await reporter.close();
  expect(requests.map(({ body }) => body)).toEqual([expect.stringContaining('Only reviews are left.')]);
  expect(await isPageCurrent(log)).toBe(true);
});

test('a page that cannot be written and a notification that fails cost one line each in the timeline', async () => {
  const { url } = await startReceiver(() => 404);
  const { store, reporter, log, become } = await openNight({ webhook: url });
  mkdirSync(pageFileOf(log), { recursive: true });
  await become('complete');
  await reporter.close();
  await store.flush();
  expect(store.record.timeline.map(({ text }) => text).filter((text) => /page|notification/.test(text))).toEqual([
    expect.stringMatching(/^The page could not be written: /),
    'The webhook notification failed: the server answered 404',
  ]);
});
