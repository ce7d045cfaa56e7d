import { readdirSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { markOpen } from '../../src/home/open-nights.js';
import { nightDir } from '../../src/home/paths.js';
import { pruneNights } from '../../src/home/prune.js';
import { tempDir, writeFiles } from '../support/repo.js';

/** Nights by name, each `[days old, kilobytes of transcript]`. */
function homeWith(nights) {
  const home = tempDir();
  const place = (nightId) => ({ home, repoId: 'app', nightId });
  for (const [name, [days, kilobytes]] of Object.entries(nights)) {
    writeFiles(nightDir(place(name)), { 'jobs/one/stdout': 'x'.repeat(kilobytes * 1000), 'profile.json': '{}' });
    const time = new Date(Date.now() - days * 24 * 3_600_000);
    utimesSync(nightDir(place(name)), time, time);
  }
  return { home, place, left: () => readdirSync(dirname(nightDir(place('any')))) };
}

test('nights past 30 days go, but never an open one', async () => {
  const { home, place, left } = homeWith({ kept: [29, 1], old: [31, 1], open: [40, 1] });
  await markOpen(place('open'));
  await pruneNights(home);
  expect(left()).toEqual(['kept', 'open']);
});

test("past the size the oldest go first, but never the last day's", async () => {
  const { home, left } = homeWith({ a: [0.5, 400], b: [2, 400], c: [3, 400], d: [4, 1] });
  await pruneNights(home, { days: 30, bytes: 1e6 });
  expect(left()).toEqual(['a', 'b']);
  const huge = homeWith({ a: [0.5, 400] });
  await pruneNights(huge.home, { days: 30, bytes: 1 });
  expect(huge.left()).toEqual(['a']);
});

test('the environment that a killed start left goes after a day', async () => {
  const { home, place, left } = homeWith({ starting: [0, 1], killed: [2, 1] });
  await pruneNights(home);
  expect(readdirSync(nightDir(place('killed')))).toEqual(['jobs']);
  expect(readdirSync(nightDir(place('starting')))).toContain('profile.json');
  expect(left()).toEqual(['killed', 'starting']);
});
