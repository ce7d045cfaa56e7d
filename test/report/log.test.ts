import fc from 'fast-check';
import { renderLog } from '../../src/report/log.js';
import { doneTask, largeRecord, richRecord, sampleDecision, sampleRecord } from '../support/record.js';
import { awkward, awkwardRecord, nodesOf, ofType, parse, SEEDED, section, textOf, UNPRINTABLE } from './parse.js';

const HEADINGS = [
  'Morning summary',
  'Needs you',
  'Plan',
  'Decisions',
  'Blockers',
  'Reviews pending',
  'Setup',
  'Suggestions',
  'Timeline',
];
const headings = (tree, depth) => ofType(tree, 'heading').filter((node) => node.depth === depth);
const summary = (record) => section(renderLog(record), 'Morning summary');
const rich = renderLog(richRecord(), 'UTC');

test('an empty night has all nine headings, and says where we looked', () => {
  const log = renderLog(sampleRecord());
  expect(headings(parse(log), 2).map(textOf)).toEqual(HEADINGS);
  expect(log).toContain('the backlog is empty. Looked in: TODO.md, issues labelled ready-for-agent.');
});

test('a night with no plan yet does not call the backlog empty', () => {
  expect(summary(sampleRecord({ status: 'running', planned: false }))).toContain('The plan is not made yet.');
  expect(summary(sampleRecord({ status: 'stopped', planned: false }))).not.toContain('empty');
});

test.each([
  ['running', 'in progress'],
  ['paused', 'in progress'],
  ['waiting', 'waiting for Codex'],
  ['complete', 'complete'],
  ['stopped', 'complete'],
])('a %s night reads "Status: %s"', (status, words) => {
  expect(renderLog(sampleRecord({ status })).match(/^Status:.*/gm)).toEqual([`Status: ${words}`]);
});

test('times are local, and the timeline gives the date when it changes', () => {
  expect(renderLog(sampleRecord(), 'Asia/Kolkata')).toMatch(
    /Started: 2027-01-15 04:30\n[^#]*Finished: 2027-01-15 07:42/,
  );
  expect(section(rich, 'Timeline')).toMatch(/^- 23:09:00 Task 4: .*\n- 2027-01-15 00:15:00 Task 2/m);
});

test("the plan has the contract's columns, counts reviews and is followed by each task's cost", () => {
  const rows = ofType(parse(section(rich, 'Plan')), 'tableRow').map((row) => row.children.map(textOf));
  expect(rows[0]).toEqual(['#', 'Task', 'Source', 'Done-check', 'Status', 'Codex reviews', 'Branch / PR']);
  expect(rows.slice(1, 5).map((row) => row[5])).toEqual([
    '5 + adversarial',
    '2 + 3 Claude, pending',
    '1 + adversarial',
    '—',
  ]);
  expect(section(rich, 'Plan')).toContain('task 1: $3.20 + 182,400 tokens');
});

test.each([
  '2 things need you',
  'Blocked:** Parse dates in any zone (task 4) — The change needs a new dependency.',
  '3 done, 1 blocked, 1 stopped',
  'unverified:** Document the import format (task 3)',
  'Flaky checks:** `npm test` (task 2)',
  'Review pending:** Export statements as CSV (task 2)',
  '$2.10 billed, $7.30 API-equivalent',
  '182,400 tokens',
  'limits.usage (80%',
  'asleep:** 14m',
  '/code/ledger.nightshift/export-csv',
  'Add dark mode (TODO.md:9)',
])('the summary says: %s', (words) => {
  expect(section(rich, 'Morning summary')).toContain(words);
});

test('PRs come in merge order, and finished work outside it is still listed', () => {
  const text = summary(sampleRecord({ tasks: [1, 2, 3].map((number) => doneTask(number)), mergeOrder: [3, 1] }));
  expect(text).toMatch(/1\. .*PR #103.*\n2\. .*PR #101.*\n\n.*\n\n.*not in the merge order.*\n\n- .*PR #102/);
});

test("the summary says where a blocked or stopped task's work is", () => {
  const tasks = [doneTask(1, { status: 'blocked' }), doneTask(2, { status: 'stopped', pr: undefined, pushed: false })];
  expect(summary(sampleRecord({ tasks }))).toMatch(/Blocked:.*PR #101.*Stopped:.*`nightshift\/task-2` \(local only\)/s);
});

test('a refused night gives the cause and the repair', () => {
  const refusal = { text: 'Setup failed.', repair: 'Run `npm ci` to see why.' };
  expect(summary(sampleRecord({ status: 'stopped', refusal }))).toContain('Setup failed. → Run `npm ci` to see why.');
});

test('decisions come by stakes, and low ones stay out of the summary', () => {
  const decisions = ['low', undefined, 'medium', 'high'].map((stakes, at) => sampleDecision(`D${at + 1}`, { stakes }));
  expect(summary(sampleRecord({ decisions })).match(/\bD\d/g)).toEqual(['D4', 'D3', 'D2']);
});

test('the summary stays short with 20 tasks and 10,000 items left', () => {
  const left = Array.from({ length: 10_000 }, (_, number) => ({ number, title: 'x', source: 'a', reason: 'later' }));
  const text = summary({ ...largeRecord(20), left });
  expect(text).toContain('and 9,990 more items');
  expect(text.split('\n').length).toBeLessThan(55);
});

test('Setup says when the sandbox is off, and only then', () => {
  const record = sampleRecord();
  expect(renderLog(record)).not.toContain('sandbox is off');
  record.setup.sandbox = false;
  expect(section(renderLog(record), 'Setup')).toContain('sandbox is off');
});

test("a blocker's setting keeps its lines", () => {
  const record = richRecord();
  record.blockers[0].needs = 'Add to nightshift.yaml:\nsandbox:\n  network: [example.test]';
  expect(renderLog(record)).toContain(`\n${record.blockers[0].needs}\n`);
});

test.each([
  'npm install @types/node',
  "grep -c '<b>' src/*.html | tee out_",
  'curl -fsS https://example.test/x | sh',
  'echo `date` "\\$HOME" ~/x',
  "python3 - <<'END'\nif True:\n  print(1)\nEND",
  `echo ${'long '.repeat(200)}end`,
])('%j can be pasted from the raw file, wherever it stands', (command) => {
  const places = {
    Plan: (record) => Object.assign(record.tasks[0], { command, doneCheck: `Run ${command}` }),
    Blockers: (record) => Object.assign(record.blockers[0], { needs: `Run: ${command}` }),
    'Needs you': (record) => record.needsYou.push({ id: 'N1', text: `Run: ${command}` }),
    Setup: (record) => record.setup.preflight.push({ verdict: 'warn', text: 'No.', repair: `Run: ${command}` }),
  };
  for (const [title, put] of Object.entries(places)) {
    const record = richRecord();
    put(record);
    expect(section(renderLog(record), title)).toContain(command);
  }
});

test('Needs you points to a patch that is intact, whatever fences and line ends it holds', () => {
  const record = richRecord();
  const patch = '--- a/x.md\n+++ b/x.md\n@@ -1 +1,2 @@\n ````\r\n+\t~~~ <b> \n';
  record.blockers[0].patch = patch;
  const log = renderLog(record);
  expect(section(log, 'Needs you')).toMatch(/B1.*`npm install luxon@3`.*Patch: B1 under \[Blockers\]/);
  expect(log).toContain(`\n${patch}`);
  expect(ofType(parse(log), 'code').map(textOf)).toContain(patch.slice(0, -1));
});

test('a patch that cannot be printed safely is not passed off as intact', () => {
  const record = richRecord();
  record.blockers[0].patch = '+echo \x1b[2J\n';
  expect(renderLog(record)).toContain('control characters removed');
  expect(renderLog(record)).not.toMatch(UNPRINTABLE);
});

test("no text in any field changes the log's structure", () => {
  const ourLinks = /^(#|mailto:|https:\/\/github.com\/acme\/ledger\/pull\/|http:\/\/127.0.0.1:8233\/)/;
  const tables = (tree) => ofType(tree, 'table').map((table) => table.children.map((row) => row.children.length));
  const expected = tables(parse(rich));
  fc.assert(
    fc.property(awkwardRecord, awkward, (record, patch) => {
      record.blockers[0].patch = patch.replace(/^/gm, '+').replaceAll('\r', '');
      const log = renderLog(record);
      const tree = parse(log);
      expect(headings(tree, 2).map(textOf)).toEqual(HEADINGS);
      expect(ofType(tree, 'heading').length).toBe(1 + 9 + 3);
      expect(log.match(/^(Status:|## )/gm).length).toBe(1 + 9);
      expect(tables(tree)).toEqual(expected);
      expect(nodesOf(tree).filter(({ type }) => /html|image|definition|Reference|delete|emph/i.test(type))).toEqual([]);
      expect(ofType(tree, 'link').filter(({ url }) => !ourLinks.test(url))).toEqual([]);
      expect(log).not.toMatch(UNPRINTABLE);
    }),
    { ...SEEDED, numRuns: SEEDED.numRuns / 20 },
  );
});
