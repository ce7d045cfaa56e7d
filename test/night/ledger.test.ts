import { outageKey } from '../../src/agents/name.js';
import { newTask } from '../../src/domain/roster.js';
import { Ledger } from '../../src/night/ledger.js';
import { RecordWriter } from '../../src/night/writer.js';
import { createRedactor } from '../../src/secrets/redact.js';
import { review, scripted, work } from '../agents/support.js';
import { eventually } from '../support/eventually.js';
import { sampleRecord } from '../support/record.js';
import { makeRepo } from '../support/repo.js';

const profile = makeRepo({ a: '' }, { origin: false }).profile();
const [sonnet, mistyped] = ['sonnet', 'opsu'].map((model) => ({ kind: 'claude', model }));

test.each([
  ['limit', true],
  ['login', true],
  ['missing', false],
])("one model's outage for a %s holds for the same CLI's others: %s", async (cause, holds) => {
  const outage = { cause, message: '', retryAt: '2999-01-01T00:00:00Z' };
  const ledger = new Ledger(profile, { outages: { [outageKey(mistyped, cause)]: outage } }, {});
  expect(await ledger.outageOf(mistyped)).toEqual(outage);
  expect(await ledger.outageOf(sonnet, 'implement')).toEqual(holds ? outage : undefined);
});

describe('Needs you', () => {
  const taskOf = (number) => newTask({ number, key: '', slug: '', title: '', source: '', textHash: '' });

  /** A ledger whose agent is the real Codex. `world.move` is what the model does to all but `world.spared` steps. */
  async function setUp() {
    const world = { move: undefined, spared: [] };
    const script = ({ step }) => (world.spared.includes(step) ? undefined : world.move);
    const { profile, cwd } = await scripted(script, { settings: { limits: { retry: '1ms' } } });
    const record = { ...sampleRecord(), log: '', needsYou: [], tasks: [1, 2].map(taskOf) };
    const store = await RecordWriter.open(record, createRedactor(profile), undefined, profile);
    const ledger = new Ledger(profile, { outages: {}, origin: { base: { commit: 'HEAD' } } }, store);
    let runs = 0;
    const ask = async (task, briefing = review()) => {
      const call = { id: `t${task}.${++runs}-ask`, agent: { kind: 'codex' }, cwd, briefing };
      return (await ledger.run(call, { task })).run;
    };
    return { world, ask, entries: () => store.record.needsYou };
  }
  const teapot = (id) => ({ status: 418, error: { message: `Key dummy-scripted-key is a teapot, request ${id}` } });

  test("an unknown error that a ping meets too is the account's: one entry, until the agent is back", async () => {
    const { world, ask, entries } = await setUp();
    world.move = teapot('a1');
    expect(await ask(1, work())).toMatchObject({ end: 'unavailable', outage: { repair: expect.any(String) } });
    const [entry] = entries();
    expect(entry.text).toMatch(/^Codex fails on every prompt: “.*Key \[redacted\] is a teapot/);
    world.move = teapot('b2');
    await ask(2);
    expect(entries()).toEqual([entry]);
    world.move = undefined;
    await eventually(async () => (await ask(2)).end === 'answered');
    expect(entries()).toEqual([]);
  });

  test("one that spares a ping is its task's once it repeats, and several tasks share the entry", async () => {
    const { world, ask, entries } = await setUp();
    Object.assign(world, { move: teapot('a1'), spared: ['ping'] });
    expect([(await ask(1)).cause, entries()]).toEqual(['unknown', []]);
    await ask(1);
    expect(entries()).toMatchObject([{ task: 1, text: expect.stringContaining('failed on the review of task 1') }]);
    await ask(2, work());
    await ask(2, work());
    expect(entries()).toMatchObject([{ task: undefined, text: expect.stringContaining('task 1, task 2: “') }]);
    world.move = undefined;
    await ask(1);
    expect(entries()).toMatchObject([{ task: 2 }]);
  });
});
