import { renderLog } from '../../src/report/log.js';
import { nightNotice } from '../../src/report/notify/notice.js';
import { renderPage } from '../../src/report/page/page.js';
import { renderCard } from '../../src/report/terminal.js';
import { busyRecord, doneTask, sampleRecord, sampleRun } from '../support/record.js';

const withoutMarkup = (text) => text.replace(/<\/?code>|`/g, '');
const everywhere = (record) =>
  [renderLog(record), renderPage(record), renderCard(record), nightNotice(record).body].map(withoutMarkup);

const OLD = sampleRun({ result: 'red', exitCode: 1, failures: ['adds up'] });

test.each([
  ['is still there', [{ ...OLD, result: 'excused' }], 'but npm test still fails as it does on main'],
  ['was fixed by a task', [sampleRun()], 'and the checks pass on the result'],
  ['is in a record without the runs', undefined, 'but npm test may still fail'],
])('an old failure that %s is reported as such', (_, runs, words) => {
  const record = busyRecord();
  record.setup.baseline.runs = [OLD];
  record.rehearsal.runs = runs;
  for (const text of everywhere(record)) {
    expect(text).toContain(words);
    expect(text.includes('checks pass on the result')).toBe(words.includes('checks pass'));
  }
  for (const text of everywhere(record).slice(0, 2))
    expect(text).toMatch(/Failing on main before the night:\W+npm test/);
});

test('a check that needed a second try, or is left to CI, is not counted as passing', () => {
  const record = busyRecord();
  record.setup.project.checks.push({ run: 'npm run e2e', where: 'ci' });
  record.rehearsal.runs = [sampleRun({ result: 'flaky' })];
  for (const text of everywhere(record))
    expect(text).toContain(
      'that run here pass on the result; npm test passed only on a second try; npm run e2e is left',
    );
});

test('evidence is not claimed for a head that the receipt does not cover', () => {
  const record = sampleRecord({ tasks: [doneTask(1, { head: 'f00' })], mergeOrder: [1] });
  for (const text of everywhere(record).slice(0, 3)) expect(text).toContain('proven at an earlier commit');
});
