import { appendFileSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nightDir } from '../../src/home/paths.js';
import { saveProfile } from '../../src/home/profile.js';
import { RecordWriter } from '../../src/night/writer.js';
import { recordFiles } from '../../src/record/files.js';
import { latestRecord } from '../../src/record/store.js';
import { sampleRecord } from '../support/record.js';
import { makeRepo } from '../support/repo.js';

const keepAll = { deep: (value) => JSON.parse(JSON.stringify(value)) };
const note = (text) => ({ type: 'note', text });

async function night() {
  const profile = makeRepo().profile();
  const [records, state] = [join(profile.repo, '.nightshift'), nightDir(profile)];
  await saveProfile(profile);
  const first = {
    ...sampleRecord(),
    id: 'night',
    timeline: [],
    lastId: { B: 0, D: 0, N: 0 },
    lastBatch: {},
    log: join(records, 'LOG-2025-01-01.md'),
  };
  const notes = async (store) => {
    await store.flush();
    return (await latestRecord(profile)).timeline.map(({ text }) => text);
  };
  const open = (id = first.id) => RecordWriter.open({ ...first, id }, keepAll, 'UTC', { ...profile, nightId: id });
  return { profile, records, state, notes, open };
}

test('a damaged record is made again from its events, past half a line, and a repeated step adds nothing', async () => {
  const { profile, records, state, notes, open } = await night();
  const before = await open();
  await before.add('a', note('one'));
  appendFileSync(join(state, 'events-night.jsonl'), '\n{"sender":"b","bat');
  await before.add('b', note('two'));
  await before.flush();
  const [{ stored, copies }] = await recordFiles(profile);
  for (const file of [stored, ...copies]) writeFileSync(file, '{"version":');
  const draft = join(records, 'REPORT-2025-01-01.html.tmp-876324168653f868');
  writeFileSync(draft, 'half a page');
  utimesSync(draft, 1, 1);

  const after = await open();
  await after.add('b', note('two'));
  expect(await notes(after)).toEqual(['one', 'two']);
  expect(readdirSync(records)).toHaveLength(2);
});

test('a record that is reopened under a new id starts from what it was given', async () => {
  const { profile, notes, open } = await night();
  const before = await open();
  await before.add('a', note('old'));
  await before.flush();
  await saveProfile({ ...profile, nightId: 'reopened' });
  const after = await open('reopened');
  await after.add('a', note('new'));
  expect(await notes(after)).toEqual(['new']);
});

test('a step that ends after the night has closed writes nothing over the record', async () => {
  const { notes, open } = await night();
  const store = await open();
  await store.add('a', note('in time'));
  await store.seal();
  await store.add('b', note('late'));
  expect(await notes(store)).toEqual(['in time']);
});
