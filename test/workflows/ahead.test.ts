import { stateOf } from '../../src/domain/roster.js';
import { eventually } from '../support/eventually.js';
import { answered, gate, holdsOn, holdUntil, runNight, startNight } from './scripted.js';

const changes = (...findings) => answered({ verdict: 'changes', findings });
const DEFECT = { title: 'Off by one', kind: 'defect' };
const BREAKING = { title: 'Wrong', kind: 'breaks-task' };

const ordersOf = (night, name, number) =>
  night.calls.flatMap((call) => (call.name === name && call.number === number ? [call.order] : []));
const waits = (night, number) => night.record.tasks[number - 1].step?.startsWith('Waiting for');

test('a review holds no slot, and a slow reviewer holds new tasks back', async () => {
  const night = await startNight({
    tasks: [[], [], []],
    settings: { parallel: 1 },
    script: { askAgent: (night, _, { order }) => order.head && holdUntil(() => night.go) },
  });
  await eventually(() => night.steps(2).includes('review') && night.count('verify') === 2);
  expect((await night.handle.query('status')).tasks.map(({ status }) => status)).toEqual([
    'running',
    'running',
    'todo',
  ]);
  night.go = true;
  expect((await night.handle.result()).tasks).toEqual({ done: [1, 2, 3] });
});

test('an agent that changes nothing keeps its slot, so no task starts past limits.blockedInARow', async () => {
  const size = { files: 0, added: 0, removed: 0 };
  const snapshot = (_, __, { parents: [commit] }) => ({
    commit,
    tree: commit,
    size,
    violations: [],
    leftOut: [],
    editedTests: [],
    decisions: [],
  });
  const settings = { parallel: 1, limits: { blockedInARow: 2 } };
  const night = await runNight({ tasks: [[], [], [], []], settings, script: { snapshot } });
  expect(night.statuses()).toEqual(['blocked', 'blocked', 'stopped', 'stopped']);
});

describe('the challenge', () => {
  test("runs beside the last unit's review, and one fix gets the findings of both", async () => {
    async function askAgent(night, _, { order }) {
      if (order.head !== 'commit1') return undefined;
      await holdUntil(() => night.steps().length === 3);
      return order.step === 'review' ? changes(DEFECT) : changes(BREAKING, { ...DEFECT, kind: 'approach' });
    }
    const night = await runNight({ script: { askAgent } });
    expect(night.steps()).toEqual(['implement', 'review', 'challenge', 'fix', 'review']);
    expect(night.orders()[3].findings).toMatchObject([DEFECT, BREAKING]);
    expect(night.record.tasks[0]).toMatchObject({
      challenge: 'changes',
      findings: [{ outcome: 'fixed' }, { outcome: 'fixed' }],
    });
  });

  test('still holds after a fix that changes nothing', async () => {
    const lists = { violations: [], leftOut: [], editedTests: [], decisions: [] };
    const snapshot = () => ({ commit: 'same', tree: 'same', subject: '', size: { files: 1 }, ...lists });
    const askAgent = (_, __, { order }) => (order.step === 'challenge' ? changes(BREAKING) : undefined);
    const night = await runNight({ script: { snapshot, askAgent } });
    expect(night.record.blockers).toMatchObject([{ symptom: expect.stringContaining('breaks the task: Wrong') }]);
  });

  test('of work whose checks fail does not count', async () => {
    const verify = (_, __, { commit }) => gate(commit, commit === 'commit1' && 'It fails.');
    const night = await runNight({ script: { verify } });
    expect(night.orders().at(-1)).toMatchObject({ step: 'challenge', head: 'commit2' });
  });

  test('is asked again when a fix turns the checks red, and another approach follows', async () => {
    const askAgent = (_, __, { order }) =>
      order.step === 'review' && order.head === 'commit1' ? changes(BREAKING) : undefined;
    const verify = (_, __, { commit }) => gate(commit, commit === 'commit2' && 'It fails.');
    const night = await runNight({ script: { askAgent, verify } });
    expect(night.orders().at(-1)).toMatchObject({ step: 'challenge', head: 'commit3' });
  });
});

describe("a dependent that starts on its parent's candidate", () => {
  /** The parent's first review answers once the dependent's implementer has finished. */
  const afterChild =
    (verdict) =>
    async (night, { number }, { order }) => {
      if (number !== 1 || order.step !== 'review') return undefined;
      if (order.head === 'commit1') await holdUntil(() => waits(night, 2));
      return verdict(order);
    };
  const fixedOnce = afterChild(({ head }) => (head === 'commit1' ? changes(DEFECT) : undefined));
  const tasks = [[], [1]];

  test('takes the fixes in before anything of it is committed, and has its conflicts resolved', async () => {
    const moveDraft = (_, __, { onto }) => ({ tree: onto, conflicts: ['a.js'] });
    const night = await runNight({ tasks, settings: { parallel: 1 }, script: { askAgent: fixedOnce, moveDraft } });
    expect(ordersOf(night, 'openWork', 2)).toMatchObject([{ parents: ['commit1'] }]);
    expect(ordersOf(night, 'moveDraft', 2)).toMatchObject([{ from: 'commit1', onto: 'commit2' }]);
    expect(ordersOf(night, 'snapshot', 2)).toMatchObject([{ parents: ['commit2'], base: 'commit2' }]);
    expect(night.orders(2)).toMatchObject([
      { step: 'implement' },
      { step: 'fix', reason: 'merge', feedback: 'a.js' },
      { step: 'review', base: 'commit2' },
      { step: 'challenge', base: 'commit2' },
    ]);
    expect(night.statuses()).toEqual(['done', 'done']);
  });

  test('leaves nothing behind when that parent is blocked', async () => {
    const night = await runNight({ tasks, script: { askAgent: afterChild(() => changes(BREAKING)) } });
    expect(night.record.tasks[1]).toMatchObject({ status: 'blocked', blockedBy: 'parent' });
    expect(['dropDraft', 'snapshot', 'push'].map((name) => night.count(name, 2))).toEqual([1, 0, 0]);
  });

  test('starts again if it gave up on work that has been fixed since', async () => {
    const askAgent = (night, step, call) =>
      step.number === 2 && night.count('openWork', 2) === 1
        ? answered({ outcome: 'blocked', blocker: { symptom: 'The parser is broken.', needs: 'A fix.' } })
        : fixedOnce(night, step, call);
    const night = await runNight({ tasks, script: { askAgent } });
    expect(ordersOf(night, 'openWork', 2).map(({ parents }) => parents)).toEqual([['commit1'], ['commit2']]);
    expect([night.statuses(), night.record.blockers]).toEqual([['done', 'done'], []]);
  });
});

describe('a task that starts ahead of the plan', () => {
  const planAhead = ({ record }) => record.tasks.map((task) => stateOf(record, task, true));

  test('commits nothing before the plan, and starts again if the plan changes it', async () => {
    const askPlanner = (night) => holdUntil(() => waits(night, 1) && waits(night, 2));
    const night = await runNight({ tasks: [[], []], script: { planAhead, askPlanner, changedByPlan: () => [2] } });
    const names = night.calls.map(({ name }) => name);
    expect(names.indexOf('dropDraft')).toBeLessThan(names.indexOf('plan'));
    expect(names.indexOf('plan')).toBeLessThan(names.indexOf('snapshot'));
    expect([night.steps(1), night.steps(2)]).toEqual([
      ['implement', 'review', 'challenge'],
      ['implement', 'implement', 'review', 'challenge'],
    ]);
    expect(night.statuses()).toEqual(['done', 'done']);
  });

  test.each([
    ['a stop', (night) => night.handle.signal('stop'), {}],
    [
      "a baseline that fails with the planner's commands",
      () => {},
      {
        plan: (night) => ({ tasks: planAhead(night), newCommands: true }),
        baseline: (_, __, round) => (round === 2 ? { text: 'It fails.', repair: 'Mend it.' } : undefined),
      },
    ],
  ])('is dropped after %s', async (_, act, script) => {
    const askPlanner = (night) => holdUntil(() => night.planned);
    const night = await startNight({ script: { planAhead, askPlanner, askAgent: holdsOn, ...script } });
    await eventually(() => night.count('askAgent'));
    await act(night);
    night.planned = true;
    expect((await night.handle.result()).tasks).toEqual({ stopped: [1] });
    expect([night.count('dropDraft'), night.count('snapshot')]).toEqual([1, 0]);
  });
});
