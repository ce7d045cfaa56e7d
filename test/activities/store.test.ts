import { appendFileSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Store } from '../../src/activities/store.js';
import { readRecord, recordFileOf } from '../../src/home/records.js';
import { sampleRecord } from '../support/record.js';
import { tempDir } from '../support/repo.js';

const keepAll = { deep: (value) => JSON.parse(JSON.stringify(value)) };
const note = (text) => ({ type: 'note', text });

function night() {
  const [records, state] = [tempDir(), tempDir()];
  const first = { ...sampleRecord(), timeline: [], folded: {}, log: join(records, 'LOG-2025-01-01.md') };
  const notes = async (store) => {
    await store.flush();
    return (await readRecord(recordFileOf(first.log))).timeline.map(({ text }) => text);
  };
  return { first, records, state, notes, open: (record = first) => Store.open(record, keepAll, 'UTC', state) };
}

test('a damaged record is made again from its events, past half a line, and a repeated step adds nothing', async () => {
  const { first, records, state, notes, open } = night();
  const before = await open();
  await before.add('a', note('one'));
  appendFileSync(join(state, readdirSync(state)[0]), '\n{"sender":"b","bat');
  await before.add('b', note('two'));
  await before.flush();
  writeFileSync(recordFileOf(first.log), '{"version":');
  const draft = join(records, 'REPORT-2025-01-01.html.tmp-876324168653f868');
  writeFileSync(draft, 'half a page');
  utimesSync(draft, 1, 1);

  const after = await open();
  await after.add('b', note('two'));
  expect(await notes(after)).toEqual(['one', 'two']);
  expect(readdirSync(records)).toHaveLength(2);
});

test('a record that is reopened under a new id starts from what it was given', async () => {
  const { first, notes, open } = night();
  const before = await open();
  await before.add('a', note('old'));
  await before.flush();
  const after = await open({ ...first, id: 'reopened' });
  await after.add('a', note('new'));
  expect(await notes(after)).toEqual(['new']);
});

test('a step that ends after the night has closed writes nothing over the record', async () => {
  const { notes, open } = night();
  const store = await open();
  await store.add('a', note('in time'));
  await store.seal();
  await store.add('b', note('late'));
  expect(await notes(store)).toEqual(['in time']);
});
