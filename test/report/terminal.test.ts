import fc from 'fast-check';
import { ok, refuse } from '../../src/domain/verdict.js';
import {
  renderBaseline,
  renderCard,
  renderEvent,
  renderPlan,
  renderStatus,
  renderVerdicts,
} from '../../src/report/terminal.js';
import { plain } from '../../src/report/text.js';
import { busyRecord, minute, richRecord, sampleRecord, sampleRun, sampleTask } from '../support/record.js';
import { awkward, awkwardRecord, SEEDED, UNPRINTABLE } from './parse.js';

const now = new Date(minute(14));
const running = (title) =>
  sampleRecord({
    status: 'running',
    finished: undefined,
    tasks: [sampleTask(1, { title, status: 'running', step: 'implement', started: minute(2), cost: 0.4 })],
  });

test('a refusal has its repair under it', () => {
  expect(renderVerdicts([ok('Git works.'), refuse('Claude Code is not logged in.', 'Run: claude auth login')])).toBe(
    'ok      Git works.\nrefuse  Claude Code is not logged in.\n        Run: claude auth login',
  );
});

test('the plan shows dependencies, done-checks and what needs the user before bed', () => {
  const text = renderPlan(richRecord());
  expect(text).toContain('2  Export statements as CSV (TODO.md:2, after 1)');
  expect(text).toContain('`npm test -- money`');
  expect(text).toMatch(/Needs you\n {2}B1 \(task 4\).*npm install luxon@3/);
  expect(renderPlan(sampleRecord())).toContain('the backlog is empty. Looked in: TODO.md');
});

test('the baseline names failing tests, and a check that never ended', () => {
  const runs = [
    sampleRun({ result: 'red', exitCode: 1, failures: ['parses a BOM'] }),
    sampleRun({ result: 'red', exitCode: undefined }),
  ];
  expect(renderBaseline({ commit: 'abc', runs })).toMatch(/failed.*exit 1\n {4}- parses a BOM\n.*timed out or killed/);
});

test("status shows a running task's step, time, cost and latest action", () => {
  expect(renderStatus(running('Fix it'), { now, actions: { 1: 'Edit src/a.ts' } })).toMatch(
    /1 {2}running {2}Fix it {2}implement {2}12m {2}\$0\.40\n +↳ Edit src\/a.ts/,
  );
});

test('task rows fit the width in any script', () => {
  const text = renderStatus(running('語'.repeat(80)), { now, width: 60, actions: { 1: '語'.repeat(80) } });
  const widths = text.match(/.*語.*/g).map((line) => line.replaceAll('語', 'xx').length);
  expect(widths.map((width) => width <= 60)).toEqual([true, true]);
});

test('a live view fits the screen, and keeps the running tasks in it', () => {
  const record = busyRecord();
  Object.assign(record.tasks[18], { status: 'running', step: 'Implement' });
  const lines = renderStatus(record, { now, width: 50, height: 12, actions: { 19: 'Edit a.ts' } }).split('\n');
  expect([lines.length, Math.max(...lines.map((line) => line.length))]).toEqual([12, 50]);
  expect(lines.join('\n')).toMatch(/^Nightshift on.*19 {2}running.*↳ Edit a.ts.*and 18 more/s);
});

test('colour changes nothing but colour', () => {
  const colored = renderStatus(richRecord(), { now, color: true });
  expect(colored).toContain('\x1b[31mblocked');
  expect(plain(colored)).toBe(renderStatus(richRecord(), { now }));
});

test('the card gives the counts, then what needs the user, the links and the next commands', () => {
  const card = renderCard(richRecord());
  expect(card).toMatch(/3 done, 1 blocked.*Needs you.*pull\/101.*pull\/102.*unverified.*LOG-2027-01-14\.md/s);
  expect(card.match(/^ {2}nightshift \w+( \d)?/gm).map((line) => line.trim())).toEqual([
    'nightshift report',
    'nightshift logs 4',
    'nightshift land',
  ]);
});

test('no text moves the cursor, or adds a line to the status, the card or an event', () => {
  fc.assert(
    fc.property(awkwardRecord, awkward, (record, action) => {
      record.endedBy = `x${record.endedBy}`;
      record.tasks[4].status = 'running';
      const status = renderStatus(record, { now, actions: { 5: `x${action}` } });
      const [card, event] = [renderCard(record), renderEvent(record.timeline[1], record)];
      const rest = [renderPlan(record), renderBaseline(record.setup.baseline), renderVerdicts(record.setup.preflight)];
      expect([status, card, event, ...rest].join('')).not.toMatch(UNPRINTABLE);
      expect(event).toMatch(/^\d\d:\d\d:\d\d {2}\[4 task-4\].*$/);
      expect(status.split('\n').length).toBe(renderStatus(richRecord(), { now }).split('\n').length + 1);
      expect(card.split('\n').length).toBe(renderCard(richRecord()).split('\n').length);
    }),
    { ...SEEDED, numRuns: SEEDED.numRuns / 10 },
  );
});
