import { recordSchema } from '../../src/domain/record.js';
import { parseStored } from '../../src/record/migrate.js';
import { applyBatch } from '../../src/record/reducer.js';
import { doneTask, sampleRecord } from '../support/record.js';

function version1(changes) {
  const { lastId: _, lastBatch: __, ...record } = sampleRecord({ needsYou: [] });
  return recordSchema.parse(parseStored(JSON.stringify({ ...record, ...changes })));
}

test('ids go on counting, no batch is applied twice, and work that was left is kept', () => {
  const record = version1({
    folded: { N: 4, run: 2 },
    tasks: [{ ...doneTask(1), errands: [{ why: 'its CI', failed: true }] }],
  });
  const batchOf = (batch, event) => parseStored(JSON.stringify({ sender: 'run', batch, events: [event] }));
  applyBatch(record, batchOf(2, { type: 'needsYou', text: 'Seen before' }));
  applyBatch(record, batchOf(3, { type: 'needsYou', text: 'errands' }));
  applyBatch(record, batchOf(4, { type: 'errands', task: 1, left: [{ why: 'a retry' }] }));
  expect(record.needsYou).toMatchObject([{ id: 'N5', text: 'errands' }]);
  expect(record.tasks[0].followUps).toEqual([{ why: 'its CI', failed: true }, { why: 'a retry' }]);
});

test.each([
  [1, 'running'],
  [2, 'paused'],
])('a night that was paused after %i changes of the disk is %s once that has room', (disk, status) => {
  const record = version1({ status: 'paused', folded: { disk } });
  applyBatch(record, { sender: 'now', batch: 1, events: [{ type: 'disk', full: false }] });
  expect(record.status).toBe(status);
});
