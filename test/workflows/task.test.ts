import { ApplicationFailure } from '@temporalio/activity';
import { eventually } from '../support/eventually.js';
import { answered, gate, holdsOn, holdUntil, runNight, startNight, unavailable } from './scripted.js';

const changes = (...findings) => answered({ verdict: 'changes', findings });
const DEFECT = { title: 'Off by one', kind: 'defect' };

test('a task is implemented, checked, reviewed, challenged and published, each once', async () => {
  const night = await runNight();
  expect(night.steps()).toEqual(['implement', 'review', 'challenge']);
  expect(['verify', 'push', 'publish', 'closeWork'].map((name) => night.count(name))).toEqual([1, 1, 1, 1]);
  expect(night.record.tasks[0]).toMatchObject({ status: 'done', head: 'commit1', receipt: { commit: 'commit1' } });
});

test('a step brings the events before it to the record, and none is lost with a step that never begins', async () => {
  const seen = [];
  const night = await runNight({ script: { openWork: ({ record }) => void seen.push(record.timeline.at(-1).text) } });
  expect(seen).toEqual(['Started']);
  expect(JSON.stringify(night.calls.filter(({ name }) => name === 'record'))).not.toContain('Started');

  const { record } = await runNight({ neverBegins: 'openWork' });
  expect(record.timeline.filter(({ text }) => text === 'Started')).toHaveLength(1);
  expect(record.blockers).toMatchObject([{ symptom: 'It could not begin.' }]);
});

test('a red check fails its activity, and goes back to the implementer', async () => {
  const night = await runNight({
    script: { verify: (_, __, { commit }) => gate(commit, commit === 'commit1' && '2 tests fail.') },
  });
  expect(night.orders()[3]).toMatchObject({ step: 'fix', feedback: '2 tests fail.\nIts output.' });
  const { events } = await night.taskHandle(1).fetchHistory();
  const failures = events.flatMap((event) => event.activityTaskFailedEventAttributes?.failure.message ?? []);
  expect([failures, night.statuses()]).toEqual([['2 tests fail.'], ['done']]);
});

test('three red approaches block the task, which is pushed as blocked', async () => {
  const night = await runNight({ script: { verify: (_, __, { commit }) => gate(commit, 'It fails.') } });
  expect([night.statuses(), night.count('verify'), night.count('push')]).toEqual([['blocked'], 3, 1]);
  expect(await night.taskHandle(1).query('status')).toMatchObject({ status: 'blocked', lastFailure: 'It fails.' });
});

test('a finding keeps its id through every round, and stands after the last', async () => {
  const night = await runNight({
    script: { askAgent: (_, __, { order }) => (order.step === 'review' ? changes(DEFECT) : undefined) },
  });
  const fixes = night.orders().filter(({ step }) => step === 'fix');
  expect(fixes.map(({ findings }) => findings.map(({ id }) => id))).toEqual([['F1'], ['F1'], ['F1']]);
  expect(night.record.tasks[0]).toMatchObject({ status: 'done', standing: ['Off by one'] });
  expect(night.record.tasks[0].findings).toEqual([{ ...DEFECT, id: 'F1', outcome: 'standing' }]);
});

test('two findings of one title are told apart, and only the disproved one is dismissed', async () => {
  const night = await runNight({
    script: {
      askAgent({ steps }, _, { order }) {
        if (steps().length === 2) return changes({ ...DEFECT, file: 'a' }, { ...DEFECT, file: 'b' });
        if (order.step === 'fix')
          return answered({ outcome: 'complete', title: 'fix: count', findings: [{ id: 'F2', reproduced: false }] });
      },
    },
  });
  expect(night.record.tasks[0].findings).toEqual([
    { ...DEFECT, id: 'F1', file: 'a', outcome: 'fixed' },
    { ...DEFECT, id: 'F2', file: 'b', outcome: 'disproved' },
  ]);
  expect(night.record.tasks[0].subject).toBe('fix: count');
  expect(night.orders().at(-1).dismissed).toEqual(['Off by one (did not reproduce)']);
});

test('a fix that breaks the checks is given up for the last green commit', async () => {
  const night = await runNight({
    script: {
      askAgent: ({ steps }) => (steps().length === 2 ? changes(DEFECT) : undefined),
      verify: (_, __, { commit }) => gate(commit, commit !== 'commit1' && 'It fails.'),
    },
  });
  expect(night.record.tasks[0]).toMatchObject({ status: 'done', head: 'commit1', receipt: { commit: 'commit1' } });
  expect(night.calls.find(({ name }) => name === 'advance').order.discard).toEqual({ tree: 'commit2' });
  expect(night.record.tasks[0].findings).toMatchObject([{ outcome: 'standing' }]);
});

test('a review that is postponed is caught up in another run, with no second implementer', async () => {
  const night = await runNight({
    script: {
      askAgent: (night, _, { role }) =>
        role === 'reviewer' && night.count('openWork') === 1 ? unavailable(new Date().toISOString()) : undefined,
    },
    settings: { limits: { retry: '1s' } },
  });
  expect(night.steps().filter((step) => step === 'implement')).toHaveLength(1);
  expect(night.steps().slice(-2)).toEqual(['review', 'challenge']);
  expect(night.record.tasks[0]).toMatchObject({ status: 'done', reviewsPending: false, runs: 2 });
});

test('a task that waits for its implementer says so, under a named timer', async () => {
  const inAnHour = new Date(Date.now() + 3_600_000).toISOString();
  const night = await startNight({ script: { askAgent: () => unavailable(inAnHour) } });
  await night.noted('Waiting for the implementer');
  const task = night.taskHandle(1);
  expect(await task.query('status')).toMatchObject({
    waitsFor: 'the implementer',
    lastFailure: expect.stringContaining('At its limit.'),
  });
  expect((await task.query('__temporal_workflow_metadata')).currentDetails).toContain('Waits for: the implementer');
  const timer = (await task.fetchHistory()).events.find((event) => event.timerStartedEventAttributes);
  expect(String(timer.userMetadata.summary.data)).toBe('"Waiting for the implementer"');
  await task.signal('skip');
  expect((await night.handle.result()).tasks).toEqual({ skipped: [1] });
});

test('a task offers only skip, and says why it ignores anything else', async () => {
  const night = await startNight({ script: { askAgent: holdsOn } });
  await eventually(() => night.count('askAgent'));
  const task = night.taskHandle(1);
  const { definition } = await task.query('__temporal_workflow_metadata');
  expect(definition.signalDefinitions.map(({ name }) => name)).toEqual(['skip']);
  for (const [name, ...input] of [['halt'], ['slot', 1], ['internal', { message: 'halt' }], ['skip', 7]])
    await task.signal(name, ...input);
  await night.noted('Signal skip was ignored');
  expect(await task.query('status')).toMatchObject({ status: 'running', steps: ['Implement'], ignored: { length: 4 } });
  night.go = true;
  expect((await night.handle.result()).tasks).toEqual({ done: [1] });
});

test.each([
  ['skip', [1], 'skipped'],
  ['stop', [{ now: true }], 'done'],
])('%s cancels a push that is under way, and no PR follows', async (signal, input, status) => {
  const night = await startNight({ script: { push: () => holdUntil(() => false) } });
  await eventually(() => night.count('push'));
  await night.handle.signal(signal, ...input);
  await night.handle.result();
  expect(night.statuses()).toEqual([status]);
  expect(night.calls.filter(({ name, order }) => name === 'publish' && order.head)).toEqual([]);
  expect(night.record.needsYou.length).toBe(status === 'done' ? 1 : 0);
});

test('a step that refuses blocks the task with its cause', async () => {
  const refuse = () => Promise.reject(ApplicationFailure.nonRetryable('Setup failed.'));
  const night = await runNight({ script: { openWork: refuse } });
  expect(night.record.blockers).toMatchObject([{ task: 1, symptom: 'Setup failed.' }]);
});

test("a fault in a task's code ends it with that cause, and the night goes on", async () => {
  const night = await runNight({
    tasks: [[], []],
    script: { snapshot: (_, { number }) => (number === 1 ? {} : undefined) },
  });
  expect(night.statuses()).toEqual(['stopped', 'done']);
  expect(night.record.tasks[0].note).toMatch(/^Its workflow failed.*Cannot read properties of undefined/);
  expect(night.record.needsYou).toMatchObject([{ task: 1, text: expect.stringContaining('nightshift retry t1') }]);
});

describe("an agent's error", () => {
  const failed = (cause, message = 'It broke.') => ({ run: { end: 'failed', cause, message, ms: 1, denials: [] } });
  const failing = (step, numbers, cause) => ({
    askAgent: (_, { number }, { order }) =>
      order.step === step && numbers.includes(number) ? failed(cause, `It broke, in request r${number}.`) : undefined,
  });
  const settings = { parallel: 1, limits: { retry: '1ms' }, agents: { standIn: false } };

  test('a refused task is stopped after one fresh run, and the others go on', async () => {
    const strict = { ...settings, limits: { blockedInARow: 1 } };
    const night = await runNight({ tasks: [[], []], settings: strict, script: failing('implement', [1], 'refused') });
    expect([night.statuses(), night.steps(1)]).toEqual([
      ['stopped', 'done'],
      ['implement', 'implement'],
    ]);
  });

  test('a crash blocks its task only until another task crashes in the same way', async () => {
    const alone = await runNight({ tasks: [[], [1]], settings, script: failing('implement', [1], 'crashed') });
    expect(alone.statuses()).toEqual(['blocked', 'blocked']);
    const night = await runNight({
      tasks: [[], [1], [], []],
      settings,
      script: failing('implement', [1, 3], 'crashed'),
    });
    expect(night.statuses()).toEqual(['stopped', 'stopped', 'stopped', 'done']);
    expect([night.record.needsYou, night.result.tasks.blocked, night.count('releaseIssue')]).toEqual([
      [],
      undefined,
      3,
    ]);
  });

  test.each([
    ['silent', 'stopped'],
    ['invalid', 'stopped'],
    ['timeout', 'blocked'],
  ])('two tasks whose runs end %s are %s', async (cause, status) => {
    const night = await runNight({ tasks: [[], []], settings, script: failing('implement', [1, 2], cause) });
    expect(night.statuses()).toEqual([status, status]);
  });

  test("a fallback's refusal leaves the task to the implementer", async () => {
    const outage = { cause: 'limit', message: 'Limit.', retryAt: new Date().toISOString() };
    let limits = 2;
    const askAgent = (_, __, { role }) => {
      if (role === 'fallback') return failed('refused');
      return role === 'implementer' && limits-- > 0
        ? { run: { end: 'unavailable', outage, ms: 1, denials: [] } }
        : undefined;
    };
    const agents = { ...settings.agents, fallback: { kind: 'codex' } };
    const night = await runNight({ tasks: [[]], settings: { ...settings, agents }, script: { askAgent } });
    expect(night.statuses()).toEqual(['done']);
  });

  test.each([
    ['refused', 2],
    ['unknown', 10],
  ])('a review that ends %s is given up after %i runs, and the night closes', async (cause, runs) => {
    const night = await runNight({ tasks: [[], []], settings, script: failing('review', [1], cause) });
    expect(night.steps(1).filter((step) => step === 'review')).toHaveLength(runs);
    expect(night.record.tasks).toMatchObject([{ status: 'done', reviewsPending: true }, { challenge: 'approve' }]);
  });
});

describe('weakened tests', () => {
  const weakening = (commit) => ({
    ...gate(commit),
    weakened: [{ file: 'a.test.js', test: 'adds', problem: 'deleted' }],
    weakenedBy: { files: ['a.test.js'], digest: 'one' },
  });
  const verify = (_, __, { commit }) => weakening(commit);
  const judging = (accepts) => (_, __, call) =>
    call.order.weakenedTests && answered({ verdict: 'approve', testEditsAccepted: accepts(call) });
  const away = () => unavailable(new Date(Date.now() + 3_600_000).toISOString());

  test("that no edited file shows are put to the reviewer, whose yes needs no reason of the implementer's", async () => {
    const night = await runNight({ script: { verify, askAgent: judging(() => true) } });
    expect(night.orders().findLast(({ step }) => step === 'review').weakenedTests).toEqual([
      '"adds" in a.test.js is gone',
    ]);
    expect(night.record.tasks[0]).toMatchObject({ status: 'done', testEdits: { acceptedBy: 'reviewer' } });
  });

  test('go back once after a no, and the reviewer hears the reason that comes of it', async () => {
    const askAgent = (night, step, call) =>
      call.order.step === 'fix'
        ? answered({ outcome: 'complete', testEditsReason: 'The task removes add.' })
        : judging(({ order }) => order.testEditsReason !== undefined)(night, step, call);
    const night = await runNight({ script: { verify, askAgent } });
    expect(night.orders().flatMap(({ reason }) => reason ?? [])).toEqual(['tests']);
    expect(night.record.tasks[0]).toMatchObject({ status: 'done', testEdits: { reason: 'The task removes add.' } });
  });

  test('block the task while no reviewer can judge them, whatever the implementer says', async () => {
    const askAgent = (_, __, { order }) =>
      'head' in order ? away() : answered({ outcome: 'complete', testEditsReason: 'Obsolete.' });
    const night = await runNight({ settings: { agents: { standIn: false } }, script: { verify, askAgent } });
    expect(night.record.blockers).toMatchObject([
      { cause: expect.stringContaining('No reviewer could judge'), acceptable: { testEdits: true } },
    ]);
  });

  test.each([
    ['standIn', 'blocked'],
    ['user', 'done'],
  ])("that the %s accepted leave the task %s after the reviewer's no", async (acceptedBy, status) => {
    const tip = { head: 'built', tree: 'built', base: 'base', lastReviewed: 'base', units: [], editedTests: [] };
    const openWork = () => ({ ...tip, built: true, toMerge: [], testEdits: { digest: 'one', acceptedBy } });
    const night = await runNight({ script: { openWork, verify, askAgent: judging(() => false) } });
    expect(night.statuses()).toEqual([status]);
  });

  test('are judged again after a later fix, although the gate cannot tell them from the earlier ones', async () => {
    const night = await runNight({
      script: {
        verify,
        askAgent: (night, step, call) =>
          call.order.step === 'challenge'
            ? changes({ title: 'Wrong', kind: 'breaks-task' })
            : judging(({ order }) => order.head === 'commit1')(night, step, call),
      },
    });
    expect(night.record.blockers).toMatchObject([{ symptom: expect.stringContaining('It weakens existing tests') }]);
  });
});

test.each([
  ['the done-check and the review agree', {}, true],
  ['the user changed nothing for it', { findUsersWork() {} }, undefined],
  ['the done-check fails', { verify: (_, __, { commit }) => gate(commit, 'It fails.') }, undefined],
  [
    'the done-check fails as it did before',
    { verify: (_, __, { commit }) => ({ ...gate(commit), doneCheckFails: true }) },
    undefined,
  ],
  [
    'only the stand-in agrees',
    { askAgent: (_, __, { role }) => (role === 'reviewer' ? unavailable() : undefined) },
    undefined,
  ],
  ['the review finds it undone', { askAgent: (_, __, { order }) => order.head && changes(DEFECT) }, undefined],
])("where %s, an empty diff ends as the user's work or is blocked", async (_, script, doneByUser) => {
  const lists = { violations: [], leftOut: [], editedTests: [], decisions: [] };
  const snapshot = () => ({ commit: 'base', tree: 'base', subject: '', size: { files: 0 }, ...lists });
  const findUsersWork = () => ({ since: 'older', commit: 'base', tree: 'base' });
  const night = await runNight({ script: { snapshot, findUsersWork, ...script } });
  const [task] = night.record.tasks;
  expect([task.status, task.doneByUser]).toEqual([doneByUser ? 'done' : 'blocked', doneByUser]);
});
