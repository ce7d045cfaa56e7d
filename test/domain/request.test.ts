import { effectOf } from '../../src/domain/request.js';
import { sampleRecord, sampleTask } from '../support/record.js';

/** Each task builds on the one before it. */
const chain = (...tasks) =>
  sampleRecord({
    tasks: tasks.map((task, at) => sampleTask(at + 1, { slug: `t${at + 1}`, dependsOn: at ? [at] : [], ...task })),
    ...{ needsYou: [], blockers: [], decisions: [] },
  });

function repairFor(record, ...tasks) {
  try {
    effectOf(record, { is: 'retry', tasks });
    return 'taken';
  } catch (error) {
    return error.repair;
  }
}

const [STOPPED, WAITING] = [{ status: 'stopped' }, { status: 'blocked', blockedBy: 'parent' }];

test('a task whose parent was stopped too is retried only after it, or with it', () => {
  const record = chain(STOPPED, STOPPED);
  expect([repairFor(record, 2), repairFor(record, 2, 1)]).toEqual([expect.stringMatching(/retry t1$/), 'taken']);
});

test('the retry that is offered is of the first task that the rest wait for', () => {
  expect(repairFor(chain({ status: 'blocked', blockedBy: 'work' }, WAITING, WAITING), 3)).toMatch(/retry t1$/);
});

test('no retry is offered of a parent that was undone', () => {
  const undone = { status: 'skipped', settled: 'closed' };
  expect(repairFor(chain(undone, { ...WAITING, branch: 'nightshift/t2' }), 2)).toMatch(/undo t2$/);
  expect(repairFor(chain(undone, WAITING), 2)).toBe('Write a new task for the change.');
});

test('a task whose parent was finished, and then closed, is not retried', () => {
  expect(repairFor(chain({ status: 'done', settled: 'closed' }, STOPPED), 2)).toBe('Write a new task for the change.');
});
