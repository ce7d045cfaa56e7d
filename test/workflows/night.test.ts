import { eventually } from '../support/eventually.js';
import { answered, holdsOn, holdUntil, runNight, startNight } from './scripted.js';

const BLOCKED = answered({ outcome: 'blocked', blocker: { symptom: 'Two APIs.', needs: 'Say which.' } });
const ADD = { args: [{ is: 'add', text: 'More' }] };

const detailsOf = async ({ handle }) => (await handle.query('__temporal_workflow_metadata')).currentDetails;
const causeOf = (promise) => promise.catch(({ cause }) => cause);

async function holdingNight(options) {
  const night = await startNight({ ...options, script: { askAgent: holdsOn, ...options?.script } });
  await eventually(() => night.count('askAgent'));
  return night;
}

test('a blocked task takes its dependents along, and the result and details say how each ended', async () => {
  const night = await runNight({
    tasks: [[], [1], []],
    script: { askAgent: (_, { number }) => (number === 1 ? BLOCKED : undefined) },
  });
  expect(night.result).toEqual({ status: 'complete', tasks: { blocked: [1, 2], done: [3] } });
  expect(await detailsOf(night)).toContain('Task 1 Task: **blocked**. Two APIs.');
  expect(night.record.rehearsal).toMatchObject({ result: 'green', order: [3] });
});

test('it says that it plans and is paused, and keeps a skip until the plan is in', async () => {
  const night = await startNight({ tasks: [[], []], script: { plan: (night) => holdUntil(() => night.go) } });
  await night.handle.signal('pause');
  await night.handle.signal('skip', 't2');
  await eventually(() => night.record.status === 'paused');
  expect(await night.handle.query('status')).toMatchObject({ status: 'paused', planning: true });
  expect(await detailsOf(night)).toContain('**paused**: planning');
  night.go = true;
  await night.noted('Skipped');
  expect(night.count('openWork')).toBe(0);
  await night.handle.signal('resume');
  expect((await night.handle.result()).tasks).toEqual({ done: [1], skipped: [2] });
});

test.each([
  ['stop', [{ task: 3 }], 'it takes no input, or {"now": true}'],
  ['stop', [3], 'it takes no input'],
  ['pause', [{ task: 1 }], 'it takes no input'],
  ['skip', [99], 'there is no task 99'],
  ['skip', [], "it takes a task's number"],
  ['skip', [1, 2], "it takes a task's number"],
  ['handOver', [], 'a night takes stop, skip, pause and resume'],
  ['internal', [{ type: 'join' }], 'a night takes'],
])('%s with %j is ignored, with its reason', async (signal, input, reason) => {
  const night = await holdingNight({ tasks: [[], []], settings: { parallel: 1 } });
  await night.handle.signal(signal, ...input);
  await night.noted('was ignored');
  for (const said of [night.record.ignored[0], await detailsOf(night), (await night.handle.query('status')).ignored[0]])
    expect(said).toContain(`Signal ${signal} was ignored: ${reason}`);
  night.go = true;
  expect(await night.handle.result()).toEqual({ status: 'complete', tasks: { done: [1, 2] } });
});

test("it offers the user's signals and nothing internal", async () => {
  const { definition } = await (await runNight({ tasks: [] })).handle.query('__temporal_workflow_metadata');
  expect(definition.signalDefinitions.map(({ name }) => name).sort()).toEqual(['pause', 'resume', 'skip', 'stop']);
});

test('a request that is malformed, refused or too late fails with its reason', async () => {
  const refusal = { text: 'Task 1 has merged.', repair: 'Write a new task.' };
  const night = await holdingNight({ script: { takeRequest: () => ({ amendment: {}, tasks: [], refusal }) } });
  const ask = (options) => causeOf(night.handle.executeUpdate('followUp', options));
  expect((await ask({ args: [{ is: 'add' }] })).message).toContain('That is no request');
  expect(await ask(ADD)).toMatchObject({ message: refusal.text, details: [refusal.repair] });
  await night.handle.signal('stop');
  await night.noted('Stopping');
  expect((await ask(ADD)).message).toContain('The night is ending, because of stop');
  expect(night.count('takeRequest')).toBe(1);
  night.go = true;
  await night.handle.result();
});

test('a request that comes as the night closes is told so', async () => {
  const night = await startNight({ script: { closeNight: (night) => holdUntil(() => night.go) } });
  await eventually(() => night.count('closeNight'));
  expect((await causeOf(night.handle.executeUpdate('followUp', ADD))).type).toBe('NightClosing');
  night.go = true;
  await night.handle.result();
});

test('of two answers at once, the second sees what the first did', async () => {
  const night = await startNight({
    tasks: [[], []],
    script: {
      askAgent: (night, step, order) =>
        night.count('openWork', 2) === 1 && step.number === 2 ? BLOCKED : holdsOn(night, step, order),
      takeRequest: ({ record }) =>
        record.blockers[0].lifted
          ? { amendment: {}, tasks: [], refusal: { text: 'It no longer blocks.' } }
          : { amendment: { followUps: [{ number: 2, followUp: { why: 'an answer' } }] }, tasks: [2] },
    },
  });
  await eventually(async () => (await night.handle.query('status')).tasks[1]?.status === 'blocked');
  const args = [{ is: 'answer', about: 'B1', text: 'That one' }];
  const outcomes = await Promise.all([1, 2].map(() => causeOf(night.handle.executeUpdate('followUp', { args }))));
  expect(outcomes.map((outcome) => outcome.message ?? String(outcome)).sort()).toEqual(['2', 'It no longer blocks.']);
  night.go = true;
  expect((await night.handle.result()).tasks).toEqual({ done: [1, 2] });
});

test('a conflict in the rehearsal is repaired once, and then the task leaves the merge order', async () => {
  const trouble = { task: 2, with: 1, kind: 'conflict', detail: 'a.txt' };
  const night = await runNight({
    tasks: [[], []],
    script: {
      rehearse: (_, __, ___, lineUp) => (lineUp.length > 1 ? { base: 'base', result: 'red', trouble } : undefined),
    },
  });
  expect([night.count('openWork', 2), night.record.mergeOrder]).toEqual([2, [1]]);
  expect(night.record.needsYou).toMatchObject([{ task: 2, text: expect.stringContaining('conflicts with task 1') }]);
});

test('a task that is terminated is stopped, and needs nothing of the user', async () => {
  const night = await holdingNight();
  await night.taskHandle(1).terminate();
  night.go = true;
  await night.handle.result();
  expect([night.record.tasks[0].note, night.record.needsYou]).toEqual(['Its workflow was terminated.', []]);
});

test('a cancellation stops the tasks and closes the night', async () => {
  const night = await holdingNight({ tasks: [[], [1]] });
  await night.handle.cancel();
  expect(await night.handle.result()).toMatchObject({
    endedBy: 'a cancellation in Temporal',
    tasks: { stopped: [1, 2] },
  });
});

test.each([
  ['as it opens', { plan: () => ({ tasks: [null] }) }],
  ['in a loop beside the tasks', { rehearse: () => ({ withdrawn: 1 }) }],
])("a fault in the night's code %s fails the workflow, which frees the lease", async (_, script) => {
  const night = await startNight({ script });
  expect((await causeOf(night.handle.result())).type).toBe('TypeError');
});

test('a record that cannot be written is waited for', async () => {
  const night = await runNight({ tasks: [] });
  const { events } = await night.handle.fetchHistory();
  const steps = events.flatMap((event) => event.activityTaskScheduledEventAttributes ?? []);
  const { scheduleToCloseTimeout } = steps.find(({ activityType }) => activityType.name === 'record');
  expect(Number(scheduleToCloseTimeout.seconds)).toBe(8 * 3600);
});
